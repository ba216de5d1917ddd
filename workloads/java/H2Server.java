import gclab.Measure;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Serves H2 transactions that arrive at a fixed rate, dealt to the threads in turn, and records each one's times. */
public class H2Server {
    public static void main(String[] args) throws Exception {
        Driver driver = new Driver(args);
        driver.repeat(() -> run(driver));
    }

    static void run(Driver driver) throws Exception {
        List<Shop> shops = Shop.openAll(driver);
        int threads = shops.size(), requests = driver.number("requests"), rate = driver.number("requests_per_second");
        driver.inParallel(threads, (thread, checksum) -> {
            for (int i = thread; i < driver.number("warm_up_requests"); i += threads) shops.get(thread).serve(checksum);
        });

        long origin = driver.startClock();
        driver.inParallel(threads, (thread, checksum) -> {
            for (long request = thread; request < requests; request += threads) {
                long due = origin + request * 1_000_000_000L / rate, start;
                // A late request starts at once, so a pause leaves a queue behind.
                while ((start = System.nanoTime()) - due < 0) LockSupport.parkNanos(due - start);
                shops.get(thread).serve(checksum);
                Measure.request(due, start, System.nanoTime());
            }
        });
        Measure.endIteration();
        Shop.auditAndClose(driver, shops);
    }
}
