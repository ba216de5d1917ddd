import java.io.*;
import java.lang.reflect.*;
import java.nio.file.*;
import java.util.*;
import java.util.function.*;

/**
 * Damages class files, and then defines, links and runs each. That must end in a result or an exception, and never in
 * a crash. Prints each one's fate, which HotSpot must agree with.
 *
 * <p>Usage: DamagedClasses FIRST_SEED COUNT, or DamagedClasses FOLDER to write the undamaged files there.
 */
public class DamagedClasses {
    /** Has nothing that class files of version 45 lack. */
    public static class Plain extends Number implements Comparable<Plain> {
        static final String NAME = "plain";
        static final long BIG = 1L << 40;
        static double scale = 1.5;
        protected int[][] grid = new int[2][3];
        private volatile Object last;

        public int intValue() { return grid[1].length; }
        public long longValue() { return BIG >>> intValue(); }
        public float floatValue() { return (float) scale * longValue(); }
        public double doubleValue() { return scale % floatValue(); }
        public synchronized int compareTo(Plain other) { return last == other ? 0 : -1; }

        public static int run(int a, int b) {
            Plain plain = new Plain();
            Comparable<Plain> comparable = plain;
            Object[] things = {plain, NAME, new byte[a & 7], new char[] {'x'}, a > b ? new long[1] : null};
            for (Object thing : things) {
                try {
                    synchronized (thing) { plain.last = thing; }
                    b += thing instanceof Number ? ((Number) thing).intValue() : ((byte[]) thing).length;
                } catch (ClassCastException | NullPointerException expected) {
                    b ^= comparable.compareTo(plain);
                } finally {
                    plain.grid[a & 1][1] += b;
                }
            }
            switch (a % 4) { case 0: b++; case 1: b *= 3; break; case 2: b /= a; default: b--; }
            switch (b) { case -1000: return 1; case 7: case 5000: return (short) plain.doubleValue(); }
            return plain.grid[0][1] + (int) plain.longValue();
        }
    }

    public interface Faced {
        int LIMIT = Integer.parseInt("3");

        default int twice(int value) { return half(value) * 4; }
        private int half(int value) { return value / 2; }
        static int run(int a, int b) { return Math.min(a, LIMIT) + b; }
    }

    @Deprecated(since = "1")
    public record Modern<T>(int number, @Deprecated T thing) {
        public static int run(int a, int b) throws IOException {
            Supplier<Modern<String>> make = () -> new Modern<>(a, "b" + b);
            ToIntFunction<Object> hash = Objects::hashCode;
            return hash.applyAsInt(make.get()) + make.get().toString().length() + int[].class.getName().length();
        }
    }

    public enum Listed {
        ONE, TWO;

        public static int run(int a, int b) { return values()[a & 1].ordinal() + b; }
    }

    static byte[] bytesOf(Class<?> type, int version) throws IOException {
        byte[] bytes = DamagedClasses.class.getResourceAsStream(type.getName() + ".class").readAllBytes();
        bytes[7] = (byte) version;
        return bytes;
    }

    static List<byte[]> originals() throws IOException {
        List<byte[]> all = new ArrayList<>();
        for (int version : new int[] {45, 49, 50, 51, 61}) all.add(bytesOf(Plain.class, version));
        for (Class<?> type : List.of(Faced.class, Modern.class, Listed.class)) all.add(bytesOf(type, 61));
        // These have subroutines.
        for (int seed = 0; all.size() < 16; seed++) {
            byte[] bytes = new RandomBytecode(seed).assemble();
            if (bytes.length < 2500) all.add(bytes);
        }
        return all;
    }

    static byte[] damage(byte[] original, Random random) {
        byte[] bytes = original.clone();
        for (int count = random.nextInt(4) == 0 ? 3 : 1; count > 0; count--) {
            // Most of the first half is the constants' text.
            int at = random.nextInt(4) == 0 ? random.nextInt(bytes.length) : bytes.length - 1 - random.nextInt(bytes.length / 2);
            switch (random.nextInt(16)) {
                case 0 -> { return Arrays.copyOf(bytes, at); }
                case 1 -> bytes[7] = (byte) (44 + random.nextInt(19));
                case 2, 3 -> bytes[at] = (byte) (random.nextInt(3) - 1);
                case 4, 5, 6 -> bytes[at] ^= 1 << random.nextInt(8);
                case 7, 8, 9, 10 -> bytes[at] += random.nextInt(5) - 2;
                case 11, 12 -> bytes[at] = bytes[Math.max(0, at - random.nextInt(20))];
                default -> bytes[at] = (byte) random.nextInt(256);
            }
        }
        return bytes;
    }

    /** Has the JDK ask the VM for all that reflection knows. */
    static void reflectOn(Class<?> type) {
        List<Supplier<?>> questions = List.of(type::getDeclaredFields, type::getDeclaredConstructors,
                type::getDeclaredClasses, type::getDeclaringClass, type::getEnclosingMethod, type::getSimpleName,
                type::getNestMembers, type::getRecordComponents, type::getPermittedSubclasses, type::getAnnotations,
                type::toGenericString);
        for (Supplier<?> question : questions) {
            try {
                question.get();
            } catch (RuntimeException | Error answered) {
                // Only a crash would be wrong.
            }
        }
    }

    /** It runs often enough to be optimised. Damage may have made a loop endless, so it gets only so long. */
    @SuppressWarnings({"removal", "deprecation"})
    static void run(Method method) throws InterruptedException {
        Thread runner = new Thread(() -> {
            for (int i = 0, thrown = 0; i < 300 && thrown < 20; i++) {
                try {
                    method.invoke(null, i, 3 * i);
                } catch (ReflectiveOperationException | RuntimeException | LinkageError failure) {
                    String.valueOf(failure.getCause());
                    thrown++;
                }
            }
        });
        runner.setDaemon(true);
        runner.setUncaughtExceptionHandler((thread, failure) -> {});
        runner.start();
        for (int tries = 0; tries < 5 && runner.isAlive(); tries++) {
            runner.join(40);
            runner.stop();
        }
        runner.suspend();
    }

    static String fateOf(byte[] bytes) throws InterruptedException {
        Class<?> type;
        Method[] methods;
        try {
            type = new ClassLoader() { Class<?> define() { return defineClass(null, bytes, 0, bytes.length); } }.define();
            methods = type.getDeclaredMethods();
        } catch (LinkageError | SecurityException refusal) {
            return "refused";
        }
        reflectOn(type);
        for (Method method : methods) {
            if (method.getName().equals("run")) run(method);
        }
        return "linked";
    }

    public static void main(String[] args) throws Exception {
        List<byte[]> originals = originals();
        if (args.length == 1) {
            for (int i = 0; i < originals.size(); i++) Files.write(Path.of(args[0], "original-" + i), originals.get(i));
            return;
        }
        for (int seed = Integer.parseInt(args[0]), end = seed + Integer.parseInt(args[1]); seed < end; seed++) {
            System.out.print(seed + " ");
            byte[] original = originals.get(seed % originals.size());
            System.out.println(fateOf(seed < originals.size() ? original : damage(original, new Random(seed * 0x9E3779B97F4A7C15L))));
        }
    }
}
