// flags: -Xmx32m
// The JNI function table, through jni_library.cc, with collections while native code holds objects.
import java.io.*;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.IntSupplier;

public class NativeInterface {
    static class Base implements IntSupplier {
        boolean z; static boolean sz; boolean echo(boolean v) { return v; } static boolean same(boolean v) { return v; }
        byte b; static byte sb; byte echo(byte v) { return v; } static byte same(byte v) { return v; }
        char c; static char sc; char echo(char v) { return v; } static char same(char v) { return v; }
        short s; static short ss; short echo(short v) { return v; } static short same(short v) { return v; }
        int i; static int si; int echo(int v) { return v; } static int same(int v) { return v; }
        long j; static long sj; long echo(long v) { return v; } static long same(long v) { return v; }
        float f; static float sf; float echo(float v) { return v; } static float same(float v) { return v; }
        double d; static double sd; double echo(double v) { return v; } static double same(double v) { return v; }
        Object l; static Object sl; Object echo(Object v) { return v; } static Object same(Object v) { return v; }
        Base(int value) { i = value; }
        void add(int n) { si += n; }
        static void addStatic(int n) { si += 100 * n; }
        native int caf\u00e9();
        @Override public int getAsInt() { return 1; }
        @Override public String toString() { return "Base" + i; }
    }

    static class Derived extends Base {
        Derived() { super(0); }
        @Override boolean echo(boolean v) { return !v; }
        @Override byte echo(byte v) { return (byte) (v + 1); }
        @Override char echo(char v) { return (char) (v + 1); }
        @Override short echo(short v) { return (short) (v + 1); }
        @Override int echo(int v) { return v + 1; }
        @Override long echo(long v) { return v + 1; }
        @Override float echo(float v) { return v + 1; }
        @Override double echo(double v) { return v + 1; }
        @Override Object echo(Object v) { return v + "!"; }
        @Override void add(int n) { si += 10 * n; }
        @Override public int getAsInt() { return 2; }
    }

    static class Unbound {
        static native int next(int value);
        static int notNative(int value) { return value; }
    }

    static native double mixed(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object o, Object nothing);
    static native long eight(int a, byte b, int c, int d, int e, short f, byte g, long h);
    static native long nine(int a, byte b, int c, int d, int e, short f, byte g, long h, int i);
    static native boolean asBoolean(int value);
    static native byte asByte(int value);
    static native char asChar(int value);
    static native short asShort(int value);
    static native float asFloat(int value);
    static native int over_loaded(int value);
    static native int over_loaded(String[] value);
    synchronized native Object whileLocked();
    static native void members(Base object);
    static native void arrays();
    static native String strings(String string);
    static native void classes(ClassLoader loader, byte[] classFile);
    static native void exceptions();
    static native void throwNew(Class<?> error);
    static native void localReferences(Object object, int rounds);
    static native void hold(Object object);
    static native Object weaklyHeld();
    static native void dropGlobal();
    static native void dropWeak();
    static native void addCritically(int[] sums, int[] terms);
    static native ByteBuffer buffers(ByteBuffer direct, ByteBuffer onHeap);
    static native void bind(Class<?> type, boolean bound);
    static native void visit(boolean daemon, ThreadGroup group);

    static volatile Object garbage;
    static volatile boolean done;

    static void say(String line) { System.out.println(line); }
    static void collect() { garbage = new byte[1000]; System.gc(); }
    static void fail() { throw new IllegalStateException("from Java"); }
    static String describe(Object o) { return String.valueOf(o instanceof Throwable ? o.getClass().getName() : o); }

    static void describeThread() {
        Thread self = Thread.currentThread();
        say(self.getName() + " in " + self.getThreadGroup().getName() + " daemon " + self.isDaemon());
    }

    static void attempt(Runnable action) {
        try { action.run(); say("returned"); } catch (Throwable t) { say("threw " + t); }
    }

    static byte[] emptyClass(String name) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeInt(0xCAFEBABE); out.writeInt(61); out.writeShort(5);
        out.write(1); out.writeUTF(name); out.write(7); out.writeShort(1);
        out.write(1); out.writeUTF("java/lang/Object"); out.write(7); out.writeShort(3);
        for (int word : new int[] {0x21, 2, 4, 0, 0, 0, 0}) out.writeShort(word);
        return bytes.toByteArray();
    }

    static void criticalRegions() throws InterruptedException {
        Thread churn = new Thread(() -> { while (!done) garbage = new byte[100_000]; });
        churn.start();
        long total = 0;
        for (int round = 0; round < 200; round++) {
            int[] sums = new int[20_000], terms = new int[20_000];
            Arrays.fill(terms, round);
            for (int i = 0; i < 10; i++) addCritically(sums, terms);
            total += sums[0] + sums[sums.length - 1];
        }
        done = true;
        churn.join();
        say("critical sums " + total);
    }

    public static void main(String[] args) throws Exception {
        attempt(() -> System.loadLibrary("gclab_test"));
        say("" + mixed(true, (byte) -1, '\uffff', (short) -2, -3, 1L << 40, 0.5f, 0.25, "object", null));
        say(eight(1, (byte) -2, 3, 4, 5, (short) -6, (byte) -7, 8) + " " + nine(1, (byte) -2, 3, 4, 5, (short) -6, (byte) -7, 8, 9));
        say((asBoolean(2) == asBoolean(1)) + " " + asBoolean(256) + " " + asByte(384) + " " + (int) asChar(-1) + " " + asShort(98304) + " " + asFloat(3));
        say(over_loaded(0) + " " + over_loaded(args) + " " + new Base(0).caf\u00e9());
        NativeInterface locked = new NativeInterface();
        say((locked.whileLocked() == locked) + " " + Thread.holdsLock(locked));

        Base o = new Derived();
        members(o);
        say(Arrays.asList(o.z, o.b, (int) o.c, o.s, o.i, o.j, o.f, o.d, o.l).toString());
        say(Arrays.asList(Base.sz, Base.sb, (int) Base.sc, Base.ss, Base.si, Base.sj, Base.sf, Base.sd, Base.sl).toString());
        arrays();
        for (String s : new String[] {"a\0\u00e9z", "a\u5806\ud83d\ude00"}) say("round trip " + strings(s).equals(s));
        classes(new ClassLoader() {}, emptyClass("Empty"));
        attempt(NativeInterface::exceptions);
        attempt(() -> throwNew(IOException.class));
        localReferences(o, 5_000_000);

        hold(new StringBuilder("held"));
        collect();
        say("with a global reference: " + weaklyHeld());
        dropGlobal();
        collect();
        say("without: " + weaklyHeld());
        dropWeak();
        criticalRegions();

        ByteBuffer direct = ByteBuffer.allocateDirect(4).put(new byte[] {1, 2, 3, 4});
        ByteBuffer view = buffers(direct, ByteBuffer.allocate(4));
        say(view.isDirect() + " " + view.capacity() + " " + (view.get(0) == direct.get(1)));

        attempt(() -> Unbound.next(1));
        bind(Unbound.class, true);
        say("next " + Unbound.next(1));
        bind(Unbound.class, false);
        attempt(() -> Unbound.next(1));

        ThreadGroup group = new ThreadGroup("guests");
        visit(false, group);
        visit(true, group);
        synchronized (group) { say("detaching let go of the lock; threads left " + group.activeCount()); }
    }
}
