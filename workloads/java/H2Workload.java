import java.util.List;

/** Order-entry transactions on an in-memory H2 database, as fast as each thread can run them. */
public class H2Workload {
    public static void main(String[] args) throws Exception {
        Driver driver = new Driver(args);
        driver.iterate(() -> run(driver));
    }

    static void run(Driver driver) throws Exception {
        List<Shop> shops = Shop.openAll(driver);
        driver.inParallel(shops.size(), (thread, checksum) -> {
            for (int i = driver.number("transactions"); i > 0; i--) shops.get(thread).serve(checksum);
        });
        Shop.auditAndClose(driver, shops);
    }
}
