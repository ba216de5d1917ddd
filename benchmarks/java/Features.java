import java.lang.invoke.*;
import java.lang.ref.WeakReference;
import java.lang.reflect.*;
import java.lang.reflect.Proxy;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.function.*;
import java.util.stream.*;
import java.util.zip.CRC32;

/** Times one feature of the VM at a time, and prints nanoseconds for each operation. Usage: Features [NAME...] */
public class Features {
    interface Operation { long run(int i) throws Throwable; }
    interface Shape { int area(); }
    record Square(int side) implements Shape { public int area() { return side * side; } }
    record Strip(int side) implements Shape { public int area() { return side; } }
    record Dot() implements Shape { public int area() { return 0; } }

    static final Map<String, Operation> operations = new LinkedHashMap<>();
    static final Object lock = new Object();
    static volatile Object sink;
    static int counter;

    public static int twice(int value) { return value * 2; }
    static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
    static int fail(int depth) { if (depth == 0) throw new IllegalStateException(); return fail(depth - 1) + 1; }

    static long onThreads(int count, Runnable work) throws InterruptedException {
        List<Thread> threads = Stream.generate(() -> new Thread(work)).limit(count).toList();
        threads.forEach(Thread::start);
        for (Thread thread : threads) thread.join();
        return count;
    }

    static void addCalls() throws Exception {
        Shape[] shapes = {new Square(2), new Strip(3), new Dot()};
        Method method = Features.class.getMethod("twice", int.class);
        Field field = Features.class.getDeclaredField("counter");
        MethodHandle handle = MethodHandles.lookup().unreflect(method);
        MethodHandle bound = MethodHandles.filterReturnValue(MethodHandles.insertArguments(handle, 0, 3), handle);
        Shape proxy = (Shape) Proxy.newProxyInstance(Shape.class.getClassLoader(), new Class<?>[] {Shape.class}, (p, m, a) -> 1);
        operations.put("recursion", i -> fib(12));
        operations.put("interface-call", i -> shapes[i % 3].area());
        operations.put("lambda", i -> ((IntUnaryOperator) x -> x + i).applyAsInt(2));
        operations.put("method-handle", i -> (int) handle.invokeExact(i) + (int) bound.invokeExact());
        operations.put("reflection", i -> (int) method.invoke(null, i) + field.getInt(null));
        operations.put("proxy", i -> proxy.area());
        operations.put("jni", i -> { CRC32 crc = new CRC32(); crc.update(i); return crc.getValue(); });
        operations.put("record-methods", i -> shapes[0].hashCode() + (shapes[0].equals(shapes[1]) ? 1 : 0));
    }

    static void addExceptions() {
        operations.put("throw", i -> { try { return fail(8); } catch (IllegalStateException e) { return 1; } });
        operations.put("implicit-throw", i -> { try { return (new int[0])[i]; } catch (RuntimeException e) { return 1; } });
        operations.put("missing-class", i -> { try { return Class.forName("no.Such").hashCode(); } catch (Exception e) { return 1; } });
        operations.put("stack-trace", i -> new Throwable().getStackTrace().length);
        operations.put("stack-walker", i -> StackWalker.getInstance().walk(Stream::count));
    }

    static void addTextAndArrays() {
        String text = "the quick brown fox jumps over the lazy dog ".repeat(5), copy = new String(text.toCharArray());
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        int[] numbers = new Random(1).ints(1000).toArray(), others = numbers.clone();
        BigInteger big = BigInteger.TEN.pow(600);
        operations.put("concatenation", i -> ("item " + i + " of " + text.charAt(3)).length());
        operations.put("string-search", i -> text.indexOf("lazy cat") + text.indexOf('!') + text.compareTo(copy) + (text.equals(copy) ? 1 : 0));
        operations.put("string-coding", i -> new String(bytes, StandardCharsets.UTF_8).getBytes(StandardCharsets.UTF_8).length + new String(text.toCharArray()).hashCode());
        operations.put("intern", i -> Integer.toString(i).intern().length());
        operations.put("array-loop", i -> { long sum = 0; for (int number : numbers) sum += number; return sum; });
        operations.put("array-library", i -> { Arrays.fill(new int[1000], i); return Arrays.equals(numbers, others) ? 1 : 0; });
        operations.put("byte-buffer", i -> ByteBuffer.wrap(bytes).putLong(8, i).getInt(8));
        operations.put("big-integer", i -> big.multiply(big).bitLength());
        operations.put("math", i -> (long) (Math.sin(i) * Math.exp(i % 9) + Math.sqrt(i) + Math.fma(i, 2.0, 1)));
        operations.put("stream", i -> IntStream.range(0, 20).boxed().filter(x -> x % 2 == 0).collect(Collectors.toList()).size());
        operations.put("weak-reference", i -> (sink = new WeakReference<>(new Object())).hashCode());
    }

    static void addThreads() throws Exception {
        AtomicReference<Object> atomic = new AtomicReference<>(lock);
        Map<Integer, Integer> map = new ConcurrentHashMap<>();
        ExecutorService other = Executors.newSingleThreadExecutor(work -> { Thread t = new Thread(work); t.setDaemon(true); return t; });
        byte[] dot = Features.class.getResourceAsStream("Features$Dot.class").readAllBytes();
        operations.put("lock", i -> { synchronized (lock) { return counter++; } });
        operations.put("contended-lock", i -> onThreads(4, () -> { for (int n = 0; n < 20_000; n++) synchronized (lock) { counter++; } }));
        operations.put("var-handle", i -> atomic.compareAndSet(lock, lock) ? 1 : 0);
        operations.put("concurrent-map", i -> map.merge(i & 1023, 1, Integer::sum));
        operations.put("hand-off", i -> other.submit(() -> i).get());
        operations.put("thread-start", i -> onThreads(1, () -> {}));
        operations.put("define-class", i -> new ClassLoader() {
            @Override public Class<?> loadClass(String name) throws ClassNotFoundException {
                return name.endsWith("$Dot") ? defineClass(name, dot, 0, dot.length) : name.endsWith("$Shape") ? define(name) : super.loadClass(name);
            }
            Class<?> define(String name) {
                try (var in = Features.class.getResourceAsStream(name + ".class")) {
                    byte[] shape = in.readAllBytes();
                    return defineClass(name, shape, 0, shape.length);
                } catch (java.io.IOException e) { throw new IllegalStateException(e); }
            }
        }.loadClass("Features$Dot").getDeclaredFields().length);
    }

    /** Doubles the count until a round takes a tenth of a second, and gives that round's mean. */
    static double nanoseconds(Operation operation) throws Throwable {
        for (int count = 1; ; count *= 2) {
            long start = System.nanoTime(), sum = 0;
            for (int i = 0; i < count; i++) sum += operation.run(i);
            long elapsed = System.nanoTime() - start;
            sink = sum;
            if (elapsed > 100_000_000 && count > 2) return (double) elapsed / count;
        }
    }

    public static void main(String[] args) throws Throwable {
        addCalls();
        addExceptions();
        addTextAndArrays();
        addThreads();
        for (String name : args.length > 0 ? List.of(args) : operations.keySet()) {
            System.out.printf(Locale.ROOT, "%-16s %12.1f%n", name, nanoseconds(operations.get(name)));
        }
    }
}
