import java.io.PrintStream;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;

/** Each public method meets a null, and main lists what the JVM says of it: the method, the bci and the message. */
public class NullPointers {
    static NullPointers none;
    static int[][][][][][][] cube = new int[1][1][1][1][1][1][];
    NullPointers self = this;
    NullPointers next;
    NullPointers[] peers = new NullPointers[1000];
    long wide;
    int zero;

    static NullPointers find(String name, Object[] keys, StringBuilder log, long limit, List<?> rest) { return null; }
    private void hidden() {}
    int index() { return 0; }

    public int loadInt(int[] a) { return a[0]; }
    public long loadLong(long[] a) { return a[0]; }
    public float loadFloat(float[] a) { return a[0]; }
    public double loadDouble(double[] a) { return a[0]; }
    public Object loadObject(Object[] a) { return a[0]; }
    public boolean loadBoolean(boolean[] a) { return a[0]; }
    public char loadChar(char[] a) { return a[0]; }
    public short loadShort(short[] a) { return a[0]; }
    public void storeLong(double before, long[] a) { a[0] = 1; }
    public void storeByte(byte[] a) { a[0] = 1; }
    public void storeObject(Object[] a) { a[0] = this; }
    public double addToElement(double[] a) { return a[0] += 2; }
    public static int length(long before, int[] a) { return a.length; }
    public void throwNull(Error e) { throw e; }
    public void lock(Object o) { synchronized (o) { zero = 0; } }
    public void assignWide() { next.wide = 1; }
    public long increment() { return next.wide++; }
    public int staticField() { return none.zero; }
    public int literal() { return ((NullPointers) null).zero; }
    public int longChain() { return self.self.self.self.self.self.next.zero; }
    public int deepArray() { return cube[0][0][0][0][0][0][0]; }
    public int constantIndex() { return peers[300].zero; }
    public int fieldIndex() { return peers[self.zero].zero; }
    public int callIndex() { return peers[index()].zero; }
    public int computedIndex(int i) { return peers[i + 1].zero; }
    public int nestedIndex() { int[] at = {0}; int i = 0; return peers[at[at[at[at[at[at[i]]]]]]].zero; }
    public int result() { return find(null, null, null, 0, null).zero; }
    public int fieldOfNew() { return new NullPointers().next.zero; }
    public int fieldOfResult() { return List.of(this).get(0).next.zero; }
    public void callPrivate() { next.hidden(); }
    public void callInterface(List<String> list) { list.add(0, ""); }
    public void callString(String s) { s.regionMatches(true, 0, "", 0, 0); }
    public void callObject(Object o) throws InterruptedException { o.wait(1, 1); }
    public Object cloneArray(int[] a) { return a.clone(); }
    public int unbox(Integer boxed) { return boxed; }
    public int cast(Object o) { return ((String) o).length(); }
    public int eitherSide(boolean b, String left, String right) { return (b ? left : right).length(); }
    public int overwritten(String s) { s = null; return s.length(); }
    public int maybeOverwritten(String s, boolean b) { if (b) s = ""; return s.length(); }
    public int overwrittenLater(String s) { int n = 0; while (n < 9) { n += s.length(); s = ""; } return n; }
    public int local() { long pad = 1; String s = null; return s.length() + (int) pad; }
    public int inHandler(String s) { try { throw new Error(); } catch (Error e) { return s.length(); } }
    public int inSwitch(int k, String s) { switch (k) { case 1: s = ""; case 2: case 3: return 1; default: return s.length(); } }
    public int inSparseSwitch(int k, String s) { switch (k) { case 0: return s.length(); case 900: return 1; default: return 2; } }
    public int afterConcat(int k, String s) { return s.indexOf("a" + k); }
    public void explicit() { throw new NullPointerException(); }

    /** HotSpot's backtrace is an array whose second element has the bci of each frame, in the high half of an int. */
    static int bci(Throwable thrown) throws ReflectiveOperationException {
        Field backtrace = Throwable.class.getDeclaredField("backtrace");
        backtrace.setAccessible(true);
        return ((int[]) ((Object[]) backtrace.get(thrown))[1])[0] >>> 16;
    }

    public static void main(String[] args) throws Exception {
        try (PrintStream out = new PrintStream(args[0])) {
            for (Method method : NullPointers.class.getMethods()) {
                if (method.getDeclaringClass() == Object.class || method.getName().equals("main")) continue;
                Object[] zeros = Arrays.stream(method.getParameterTypes()).map(type -> Array.get(Array.newInstance(type, 1), 0)).toArray();
                try {
                    method.invoke(new NullPointers(), zeros);
                    throw new AssertionError(method + " met no null");
                } catch (InvocationTargetException e) {
                    out.println(method.getName() + " " + bci(e.getCause()) + " " + e.getCause().getMessage());
                }
            }
        }
    }
}
