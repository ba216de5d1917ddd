import java.math.BigDecimal;
import java.sql.*;
import java.util.*;

/** One shop's connection to an in-memory H2 database. Shops share the tables but own disjoint rows. */
final class Shop implements AutoCloseable {
    private static final String URL = "jdbc:h2:mem:shop;LOCK_TIMEOUT=600000";
    private static final int CUSTOMERS = 30, OPEN_ORDERS = 40;

    private final Connection connection = DriverManager.getConnection(URL);
    private final int id, items, leaflet, revised;
    private final Random random;
    private int order;

    private Shop(Driver driver, int id) throws SQLException {
        this.id = id;
        items = driver.number("items");
        leaflet = driver.number("leaflet_chars");
        revised = driver.number("revised_items");
        random = driver.random(id);
    }

    /** Creates and fills the database, which lasts until the last shop is closed. */
    static List<Shop> openAll(Driver driver) throws SQLException {
        List<Shop> shops = new ArrayList<>();
        for (int id = 0; id < driver.number("threads"); id++) shops.add(new Shop(driver, id));
        shops.get(0).createTables();
        for (Shop shop : shops) shop.populate();
        return shops;
    }

    static void auditAndClose(Driver driver, List<Shop> shops) throws SQLException {
        Shop auditor = shops.get(0);
        driver.check(auditor.run("SELECT COUNT(*), SUM(qty * price), SUM(ASCII(leaflet)) FROM stock"));
        for (String table : List.of("customer", "orders", "line"))
            driver.check(auditor.run("SELECT * FROM " + table + " ORDER BY 1, 2, 3"));
        for (Shop shop : shops) shop.close();
    }

    private void createTables() throws SQLException {
        run("CREATE TABLE stock(id INT PRIMARY KEY, name VARCHAR(40), price DECIMAL(8,2), qty INT, leaflet VARCHAR)");
        run("CREATE TABLE customer(shop INT, id INT, name VARCHAR(40), balance DECIMAL(16,2), PRIMARY KEY(shop, id))");
        run("CREATE TABLE orders(shop INT, id INT, customer INT, total DECIMAL(12,2), PRIMARY KEY(shop, id))");
        run("CREATE TABLE line(shop INT, ord INT, n INT, item INT, qty INT, PRIMARY KEY(shop, ord, n))");
        run("CREATE INDEX by_customer ON orders(shop, customer)");
    }

    private void populate() throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO stock VALUES(?, ?, ?, 50, ?)")) {
            for (int i = 0; i < items; i++)
                execute(insert, id * items + i, name(), BigDecimal.valueOf(100 + random.nextInt(9900), 2), leaflet());
        }
        for (int i = 0; i < CUSTOMERS; i++) run("INSERT INTO customer VALUES(?, ?, ?, 0)", id, i, name());
        connection.setAutoCommit(false);
    }

    /** One transaction: takes an order, forgets the oldest, revises some of the catalogue, and sometimes reports. */
    void serve(Checksum checksum) throws SQLException {
        int customer = random.nextInt(CUSTOMERS);
        BigDecimal total = BigDecimal.ZERO;
        for (int n = 2 + random.nextInt(4); n > 0; n--) {
            int item = anyItem(), qty = 1 + random.nextInt(9);
            String price = run("SELECT price FROM stock WHERE id = ?", item).get(0);
            total = total.add(new BigDecimal(price).multiply(BigDecimal.valueOf(qty)));
            run("UPDATE stock SET qty = CASE WHEN qty < 10 THEN qty + 90 ELSE qty END - ? WHERE id = ?", qty, item);
            run("INSERT INTO line VALUES(?, ?, ?, ?, ?)", id, order, n, item, qty);
        }
        run("INSERT INTO orders VALUES(?, ?, ?, ?)", id, order, customer, total);
        run("UPDATE customer SET balance = balance + ? WHERE shop = ? AND id = ?", total, id, customer);
        run("DELETE FROM line WHERE shop = ? AND ord < ?", id, order - OPEN_ORDERS);
        run("DELETE FROM orders WHERE shop = ? AND id < ?", id, order - OPEN_ORDERS);
        for (int i = 0; i < revised; i++) run("UPDATE stock SET leaflet = ? WHERE id = ?", leaflet(), anyItem());
        if (++order % 4 == 0)
            checksum.add(run("SELECT s.name, SUM(l.qty * s.price) FROM orders o"
                    + " JOIN line l ON l.shop = o.shop AND l.ord = o.id JOIN stock s ON s.id = l.item"
                    + " WHERE o.shop = ? AND o.customer = ? GROUP BY s.name ORDER BY 2 DESC, 1", id, customer));
        if (random.nextInt(10) == 0) connection.rollback();
        else connection.commit();
    }

    private int anyItem() {
        return id * items + random.nextInt(items);
    }

    private String name() {
        return Long.toString(random.nextLong() >>> 1, 36);
    }

    private String leaflet() {
        String word = name();
        return word.repeat(1 + random.nextInt(2 * leaflet) / word.length());
    }

    /** Runs one statement and returns its rows, if any, as text. */
    private List<String> run(String sql, Object... values) throws SQLException {
        List<String> rows = new ArrayList<>();
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            if (!execute(statement, values)) return rows;
            ResultSet result = statement.getResultSet();
            int columns = result.getMetaData().getColumnCount();
            while (result.next()) {
                StringJoiner row = new StringJoiner("|");
                for (int c = 1; c <= columns; c++) row.add(result.getString(c));
                rows.add(row.toString());
            }
        }
        return rows;
    }

    private static boolean execute(PreparedStatement statement, Object... values) throws SQLException {
        for (int i = 0; i < values.length; i++) statement.setObject(i + 1, values[i]);
        return statement.execute();
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
