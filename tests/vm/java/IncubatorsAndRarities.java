// flags: -Xmx32m --add-modules jdk.incubator.foreign,jdk.incubator.vector
// configs: generational
// Corners of the JDK that lean on the VM. The incubating modules are reached by reflection, so javac needs no flag.
import java.lang.management.*;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CountDownLatch;

public class IncubatorsAndRarities {
    static native int sumOfLocalReferences(int[] one, int count);

    /** Another thread is nearly always within an access, but to memory of no scope. */
    static void closeUnusedScopes() throws Exception {
        ByteBuffer buffer = ByteBuffer.allocateDirect(4 << 20);
        byte[] bytes = new byte[buffer.capacity()];
        CountDownLatch started = new CountDownLatch(1);
        Thread copier = new Thread(() -> { for (; !Thread.interrupted(); started.countDown()) buffer.clear().put(bytes); });
        copier.setDaemon(true);
        copier.start();
        started.await();
        for (int i = 0; i < 20; i++) ((AutoCloseable) Class.forName("jdk.incubator.foreign.ResourceScope").getMethod("newSharedScope").invoke(null)).close();
        copier.interrupt();
        System.out.println("all scopes closed");
    }

    @SuppressWarnings("deprecation")
    static void stopBeforeStart() throws Exception {
        Thread thread = new Thread(() -> System.out.println("a stopped thread ran"));
        thread.stop();
        thread.start();
        thread.join();
        System.out.println(thread.getState());
    }

    public static void main(String[] args) throws Exception {
        closeUnusedScopes();
        stopBeforeStart();
        Class<?> vector = Class.forName("jdk.incubator.vector.IntVector"), species = Class.forName("jdk.incubator.vector.VectorSpecies");
        Object twos = vector.getMethod("broadcast", species, int.class).invoke(null, vector.getField("SPECIES_128").get(null), 2);
        System.out.println(vector.getMethod("add", int.class).invoke(twos, 1));
        for (var collector : ManagementFactory.getGarbageCollectorMXBeans()) System.out.println(collector.getName() + List.of(collector.getMemoryPoolNames()));
        for (var pool : ManagementFactory.getMemoryPoolMXBeans())
            if (pool.getType() == MemoryType.HEAP) System.out.println(pool.getName() + new java.util.TreeSet<>(List.of(pool.getMemoryManagerNames())));
        System.loadLibrary("gclab_test");
        System.out.println(sumOfLocalReferences(new int[] {1}, 4_400_000));
    }
}
