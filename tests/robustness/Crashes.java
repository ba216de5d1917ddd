import java.lang.reflect.Field;
import sun.misc.Unsafe;

/** Brings the VM down in the way that its argument names. */
public class Crashes {
    static Unsafe unsafe;
    static Object kept;
    int[] numbers = new int[1];

    static void fillHeap() {
        while (true) kept = new byte[1000];
    }

    static void poke(long address) {
        unsafe.putLong(address, 1);
    }

    static int follow(Crashes holder) {
        return holder.numbers.length;
    }

    /** Fails before its main method runs, as the launcher's own code does in too small a heap. */
    static class Unprintable extends Error {
        static {
            if (true) throw new Unprintable();
        }

        @Override public void printStackTrace() { throw new OutOfMemoryError(); }
        public static void main(String[] args) {}
    }

    public static void main(String[] args) throws Exception {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        unsafe = (Unsafe) field.get(null);
        switch (args[0]) {
            case "fill" -> fillHeap();
            case "twice" -> {
                System.gc();
                fillHeap();
            }
            case "poke" -> {
                System.gc();
                // It is hot by then, and has long made no call that saves the interpreter's place.
                long memory = unsafe.allocateMemory(8);
                for (int i = 0; ; i++) poke(i < 100_000 ? memory : 16);
            }
            case "native" -> unsafe.setMemory(16, 1 << 20, (byte) 0);
            default -> {
                Crashes holder = new Crashes();
                follow(holder);
                unsafe.putInt(holder, unsafe.objectFieldOffset(Crashes.class.getDeclaredField("numbers")), 2);
                follow(holder);
            }
        }
    }
}
