import java.lang.management.ManagementFactory;
import java.util.*;

/** Ends well after it has caught an OutOfMemoryError, or has a thread die of one, or throws something else. */
public class Endings {
    static void fillHeap() {
        for (List<long[]> kept = new ArrayList<>(); ; ) kept.add(new long[100_000]);
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("badly")) throw new IllegalStateException();
        if (args[0].equals("starved")) {
            new Thread(Endings::fillHeap).start();
            return;
        }
        try {
            fillHeap();
        } catch (OutOfMemoryError expected) {
            ManagementFactory.getThreadMXBean().dumpAllThreads(false, false);
        }
    }
}
