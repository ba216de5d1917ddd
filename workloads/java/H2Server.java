import java.nio.file.Path;
import java.util.List;

/** Serves H2 transactions that arrive at a fixed rate, dealt to the threads in turn, and records each one's times. */
public class H2Server {
    public static void main(String[] args) throws Exception {
        Driver driver = new Driver(args);
        List<Shop> shops = Shop.openAll(driver);
        int threads = shops.size(), requests = driver.number("requests");
        driver.inParallel(threads, (thread, checksum) -> {
            for (int i = thread; i < driver.number("warm_up_requests"); i += threads) shops.get(thread).serve(checksum);
        });

        Driver.beginMeasuredPhase();
        RequestLog log = new RequestLog(requests, driver.number("requests_per_second"));
        driver.inParallel(threads, (thread, checksum) -> {
            for (int request = thread; request < requests; request += threads) {
                log.start(request);
                shops.get(thread).serve(checksum);
                log.end(request);
            }
        });
        String file = System.getProperty("gclab.requests");
        if (file != null) log.write(Path.of(file));
        Shop.auditAndClose(driver, shops);
        driver.finish();
    }
}
