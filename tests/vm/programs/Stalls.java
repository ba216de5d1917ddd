import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;

/** Times its own allocations. Prints, for each stall with a collection in it, the pauses' numbers and its length. */
public class Stalls {
    record Node(Node left, Node right) {}

    static final GarbageCollectorMXBean[] collectors =
            ManagementFactory.getGarbageCollectorMXBeans().toArray(new GarbageCollectorMXBean[0]);
    static Object sink;

    static Node tree(int depth) { return depth == 0 ? null : new Node(tree(depth - 1), tree(depth - 1)); }

    static long pauses() {
        long count = 0;
        for (GarbageCollectorMXBean collector : collectors) count += collector.getCollectionCount();
        return count;
    }

    public static void main(String[] args) {
        Node[] live = new Node[8];
        for (int seen = 0; seen < 16; seen++) {
            for (int i = 0; i < live.length; i++) live[i] = tree(16);
            long first = pauses(), end, stall;
            do {
                long start = System.nanoTime();
                sink = new byte[8 << 10];
                stall = System.nanoTime() - start;
                end = pauses();
            } while (end == first);
            System.out.println(first + " " + end + " " + stall / 1e6);
        }
    }
}
