// flags: -Xms16m -Xmx16m
import java.lang.ref.Cleaner;

/** Garbage that only a finalizer or a Cleaner lets go of fills the heap before any of them has run. */
public class GarbageThatAwaitsCleanup {
    static final class Finalizable {
        final byte[] buffer = new byte[16_000];
        static int closed;

        @SuppressWarnings("deprecation") @Override protected void finalize() { closed++; }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 3000; i++) {
            new Finalizable();
            if (i % 100 == 0) System.runFinalization();
        }
        System.out.println("finalizers kept up");
        Cleaner cleaner = Cleaner.create();
        for (int i = 0; i < 3000; i++) {
            byte[] state = new byte[16_000];
            cleaner.register(new Object(), () -> state[0] = 1);
            if (i % 20 == 0) Thread.sleep(1);
        }
        System.out.println("the cleaner kept up");
    }
}
