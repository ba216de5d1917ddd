import java.lang.ref.WeakReference;
import java.util.*;

/** Concurrent cycles end although the program allocates nothing meanwhile. */
public class Cycles {
    public static void main(String[] args) throws Exception {
        WeakReference<Object> weak = new WeakReference<>(new Object());
        if (args[0].equals("explicit")) {
            System.gc();
            System.out.println("cleared " + weak.refersTo(null));
            return;
        }
        // Fills the heap until a cycle begins, and then only watches the log.
        java.io.RandomAccessFile log = new java.io.RandomAccessFile(args[1], "r");
        byte[] text = new byte[1 << 20];
        List<byte[]> kept = new ArrayList<>();
        while (cycleLines(log, text) == 0) kept.add(new byte[20_000]);
        while (cycleLines(log, text) < 2) Thread.sleep(10);
        System.out.println("ended with " + !kept.isEmpty());
    }

    static final byte[] CYCLE = "Concurrent Mark Cycle".getBytes();

    static int cycleLines(java.io.RandomAccessFile log, byte[] text) throws Exception {
        log.seek(0);
        int count = 0;
        for (int at = log.read(text) - CYCLE.length; at >= 0; at--)
            if (Arrays.equals(text, at, at + CYCLE.length, CYCLE, 0, CYCLE.length)) count++;
        return count;
    }
}
