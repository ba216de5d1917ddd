import java.util.*;
import java.util.concurrent.*;

/** Heap shapes unlike those of the shape-* workloads, as a check that a gain is general. Each fits in 128 MB times the scale. */
public class MoreShapes {
    static SplittableRandom random;
    static int scale;

    static final class Link {
        Link next;
        Object item;

        Link(Link next, Object item) {
            this.next = next;
            this.item = item;
        }
    }

    /** Long lists that are reversed in place, and replaced one at a time: a tracer can follow one pointer only. */
    static long lists() {
        Link[] lists = new Link[4 * scale];
        long total = 0;
        for (int round = 0; round < 36 * scale; round++) {
            Link list = null, reversed = null;
            for (int i = 0; i < 150_000; i++) list = new Link(list, new int[i % 8]);
            for (Link link = lists[round % lists.length], next; link != null; link = next, total++) {
                next = link.next;
                link.next = reversed;
                reversed = link;
            }
            lists[round % lists.length] = reversed;
            lists[random.nextInt(lists.length)] = list;
        }
        return total;
    }

    /** One wide array with a few writes all over it, amid much short-lived garbage. */
    static long sparse() {
        Object[] table = new Object[scale << 22];
        long total = 0;
        for (int i = 0; i < 3_000_000 * scale; i++) {
            long[] item = new long[i % 16 == 0 ? 2 : 30];
            if (i % 16 == 0) table[random.nextInt(table.length)] = item;
            total += item.length;
        }
        return total;
    }

    /** An inverted index of strings, of which the oldest segment is dropped as a new one fills. */
    static long words() {
        ArrayDeque<Map<String, List<String>>> segments = new ArrayDeque<>();
        long total = 0;
        for (int segment = 0; segment < 24 * scale; segment++) {
            Map<String, List<String>> index = new HashMap<>();
            for (int i = 0; i < 25_000; i++) {
                String word = Integer.toString(random.nextInt(20_000), 36);
                index.computeIfAbsent(word, key -> new ArrayList<>()).add(word.concat(" in a line of some length"));
                total += new char[100].length;
            }
            segments.add(index);
            if (segments.size() > 8 * scale) total += segments.remove().size();
        }
        return total;
    }

    /** Matrices with rows of some kilobytes: much to copy, and little to trace. */
    static long matrices() {
        double[][][] held = new double[24 * scale][][];
        long total = 0;
        for (int i = 0; i < 1200 * scale; i++) {
            double[][] matrix = new double[100 + random.nextInt(400)][100 + random.nextInt(800)];
            if (i % 3 == 0) held[random.nextInt(held.length)] = matrix;
            total += matrix.length * matrix[0].length;
        }
        return total;
    }

    /** Phases in which everything survives take turns with phases in which nothing does. */
    static long phases() {
        long total = 0;
        for (int phase = 0; phase < 5; phase++) {
            List<Object> kept = new ArrayList<>();
            for (int i = 0; i < 450_000 * scale; i++) kept.add(new Link(null, new short[8 + i % 24]));
            for (int i = 0; i < 500_000 * scale; i++) total += new byte[200].length;
            total += kept.size();
        }
        return total;
    }

    /** Sixteen threads with sessions of their own, which hold a few recent requests each. */
    static long sessions() throws Exception {
        List<Callable<Long>> servers = new ArrayList<>();
        for (int server = 0; server < 16; server++) {
            SplittableRandom own = random.split();
            servers.add(() -> {
                Object[][] sessions = new Object[2000 * scale][4];
                long total = 0;
                for (int i = 0; i < 100_000 * scale; i++) {
                    byte[] reply = new byte[64 + own.nextInt(512)];
                    if (i % 2 == 0) sessions[own.nextInt(sessions.length)][i / 2 % 4] = new Link(null, new int[24]);
                    total += reply.length;
                }
                return total;
            });
        }
        ExecutorService pool = Executors.newFixedThreadPool(servers.size());
        long total = 0;
        for (Future<Long> served : pool.invokeAll(servers)) total += served.get();
        pool.shutdown();
        return total;
    }

    public static void main(String[] args) throws Exception {
        Driver driver = new Driver(args);
        random = new SplittableRandom(driver.random(0).nextLong());
        scale = driver.number("scale");
        driver.check(MoreShapes.class.getDeclaredMethod(driver.text("shape")).invoke(null));
        driver.finish();
    }
}
