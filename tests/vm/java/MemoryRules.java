// flags: -Xmx32m -XX:MaxDirectMemorySize=1m -XX:SoftRefLRUPolicyMSPerMB=1
// Finalization however an object was made, soft references that age, each kind of OutOfMemoryError, and hidden classes.
import java.io.*;
import java.lang.invoke.*;
import java.lang.ref.*;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.*;

@SuppressWarnings("deprecation")
public class MemoryRules {
    static final Queue<String> finalized = new ConcurrentLinkedQueue<>();

    public static class Mortal implements Cloneable, Serializable {
        String origin;
        public Mortal(String origin) { this.origin = origin; }
        Mortal(int fails) { this("failed late"); throw new IllegalStateException(); }
        Mortal(int[] fails) { this("failed early " + fails[0]); }
        @Override protected void finalize() { finalized.add(origin); }
        @Override public Mortal clone() throws CloneNotSupportedException { return (Mortal) super.clone(); }
    }
    public static class Silent extends Mortal {
        Silent() { super("silent"); }
        @Override protected void finalize() {}
    }
    public static class Hidden implements Runnable { public void run() { System.gc(); } }

    static void makeMortals() throws Throwable {
        Mortal original = new Mortal("new");
        original.clone().origin = "clone";
        Mortal.class.getConstructor(String.class).newInstance("reflection");
        MethodHandles.lookup().findConstructor(Mortal.class, MethodType.methodType(void.class, String.class)).invoke("handle");
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(original);
        ((Mortal) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject()).origin = "stream";
        for (int i = 0; i < 2000; i++) new Mortal("hot");
        new Silent();
        try { new Mortal(0); } catch (IllegalStateException expected) { }
        try { new Mortal(new int[0]); } catch (RuntimeException expected) { }
    }

    static void error(Callable<Object> action) throws Exception {
        try {
            action.call();
        } catch (OutOfMemoryError error) {
            System.out.println(error.getMessage().replaceAll("allocated: \\d+", "") + ", thrown in " + error.getStackTrace()[0].getMethodName());
        }
    }

    static WeakReference<Object> runHidden(MethodHandles.Lookup.ClassOption... options) throws Exception {
        byte[] bytes = MemoryRules.class.getResourceAsStream("MemoryRules$Hidden.class").readAllBytes();
        Class<?> type = MethodHandles.lookup().defineHiddenClass(bytes, true, options).lookupClass();
        ((Runnable) type.getConstructor().newInstance()).run();
        return new WeakReference<>(type);
    }

    public static void main(String[] args) throws Throwable {
        makeMortals();
        for (int i = 0; i < 1000 && finalized.size() < 2006; i++) { System.gc(); Thread.sleep(10); }
        for (int i = 0; i < 3; i++) { System.gc(); System.runFinalization(); }
        Map<String, Integer> counts = new TreeMap<>();
        for (String origin : finalized) counts.merge("" + origin, 1, Integer::sum);
        System.out.println(counts);

        SoftReference<Object> idle = new SoftReference<>(new Object());
        System.gc();
        for (int i = 0; i < 3; i++) { Thread.sleep(40); System.gc(); }
        System.out.println("an idle soft reference aged out " + idle.refersTo(null));

        error(() -> new byte[Integer.MAX_VALUE]);
        error(() -> ByteBuffer.allocateDirect(2 << 20));
        error(() -> { List<long[]> all = new LinkedList<>(); while (true) all.add(new long[1 << 16]); });

        WeakReference<Object> weak = runHidden(), strong = runHidden(MethodHandles.Lookup.ClassOption.STRONG);
        for (int i = 0; i < 3; i++) { Thread.sleep(40); System.gc(); }
        System.out.println("hidden classes unloaded " + weak.refersTo(null) + " " + strong.refersTo(null));
    }
}
