import java.lang.ref.SoftReference;
import java.util.Random;

/**
 * Hoarding ARRAYS SLOTS: allocates small arrays and keeps every fourth in a random slot for a while, so that the old
 * generation fills with garbage. Then it asks for a collection, and prints what flags may have changed.
 */
public class Hoarding {
    public static void main(String[] args) throws InterruptedException {
        SoftReference<Object> soft = new SoftReference<>(new Object());
        Random random = new Random(1);
        Object[] slots = new Object[Integer.parseInt(args[1])];
        for (int i = Integer.parseInt(args[0]); i > 0; i--) {
            byte[] array = new byte[64 + random.nextInt(400)];
            if (i % 4 == 0) slots[random.nextInt(slots.length)] = array;
        }
        for (int i = 0; i < 2; i++) {
            Thread.sleep(2);
            System.gc();
        }
        System.out.println("processors " + Runtime.getRuntime().availableProcessors());
        System.out.println(soft.get() != null ? "soft kept" : "soft cleared");
    }
}
