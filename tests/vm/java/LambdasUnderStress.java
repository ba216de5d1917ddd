// flags: -Xmx16m
// gclab: -XX:GCStress=400
// Lambdas, method handles, streams and string concatenation on several threads, while the heap is collected and verified.
import java.lang.invoke.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;
import java.util.stream.*;

public class LambdasUnderStress {
    record Item(String name, long weight) {}

    static final Map<Integer, List<Item>> shelves = new ConcurrentSkipListMap<>();

    static String work(int worker) throws Throwable {
        MethodHandle make = MethodHandles.lookup().findConstructor(Item.class, MethodType.methodType(void.class, String.class, long.class));
        Function<Integer, Supplier<String>> namer = n -> () -> "item " + worker + "." + n;
        List<Item> items = new ArrayList<>();
        for (int n = 0; n < 400; n++) {
            Item item = (Item) make.invokeExact(namer.apply(n).get(), (long) n * worker);
            items.add(item);
            synchronized (shelves) { shelves.computeIfAbsent(n % 7, key -> new LinkedList<>()).add(item); }
        }
        return items.stream().filter(item -> item.weight() % 3 == 0).map(Item::name).skip(50).limit(3).collect(Collectors.joining(", "));
    }

    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(4);
        List<Future<String>> results = IntStream.rangeClosed(1, 4).mapToObj(worker -> pool.submit(() -> {
            try { return work(worker); } catch (Throwable failure) { throw new ExecutionException(failure); }
        })).toList();
        for (Future<String> result : results) System.out.println(result.get());
        pool.shutdown();
        shelves.forEach((key, items) -> System.out.println(key + " " + items.size() + " " + items.stream().mapToLong(Item::weight).sum()));
    }
}
