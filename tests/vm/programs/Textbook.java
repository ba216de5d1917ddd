/**
 * Where objects go under a generational collector, in the five demonstrations that courses use. Run each with
 * -Xms20M -Xmx20M -Xmn10M -XX:SurvivorRatio=8 -XX:+PrintGCDetails: eden has 8 MB, a survivor space 1 MB, and the old
 * generation 10 MB. A second argument first moves the objects of start-up to the old generation, out of the picture.
 */
public class Textbook {
    static final int MB = 1 << 20;

    public static void main(String[] args) {
        if (args.length > 1) System.gc();
        switch (args[0]) {
            case "eden" -> edenFirst();
            case "pretenuring" -> pretenuring();
            case "threshold" -> tenuringThreshold();
            case "age" -> dynamicAge();
            case "guarantee" -> promotionGuarantee();
            default -> throw new IllegalArgumentException(args[0]);
        }
    }

    /** The last array finds eden full. The others fit no survivor space, and are promoted. */
    static void edenFirst() {
        byte[] first = new byte[2 * MB], second = new byte[2 * MB], third = new byte[2 * MB];
        byte[] last = new byte[4 * MB];
    }

    /** With -XX:PretenureSizeThreshold=3145728 it never sees eden. */
    static void pretenuring() {
        byte[] large = new byte[4 * MB];
    }

    /** The small array meets two collections. -XX:MaxTenuringThreshold says whether the second promotes it. */
    static void tenuringThreshold() {
        byte[] small = new byte[MB / 4];
        byte[] kept = new byte[4 * MB];
        byte[] passing = new byte[4 * MB];
        passing = null;
        passing = new byte[4 * MB];
    }

    /** Two small arrays fill more than half a survivor space, so the second collection promotes them. */
    static void dynamicAge() {
        byte[] small = new byte[MB / 4];
        byte[] twin = new byte[MB / 4];
        byte[] kept = new byte[4 * MB];
        byte[] passing = new byte[4 * MB];
        passing = null;
        passing = new byte[4 * MB];
    }

    /** The old generation has less room than eden has objects, but more than was promoted before: no full collection. */
    static void promotionGuarantee() {
        byte[] a = new byte[2 * MB], b = new byte[2 * MB], c = new byte[2 * MB];
        a = null;
        byte[] d = new byte[2 * MB], e = new byte[2 * MB], f = new byte[2 * MB];
        d = e = f = null;
        byte[] last = new byte[2 * MB];
    }
}
