import com.fasterxml.jackson.annotation.*;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.*;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.util.*;

/** Round-trips generated orders through Jackson as bytes, beans, records, trees and maps. */
public class JacksonWorkload {
    public enum Status { OPEN, PAID, SHIPPED, RETURNED }

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
    @JsonSubTypes({@JsonSubTypes.Type(value = Card.class, name = "card"), @JsonSubTypes.Type(value = Voucher.class, name = "voucher")})
    public interface Payment {}
    public record Card(String holder, long number) implements Payment {}
    public record Voucher(String code, List<Integer> parts) implements Payment {}
    public record Line(String sku, int quantity, BigDecimal price) {}

    public static class Order {
        public long id;
        public Status status;
        public Payment payment;
        public byte[] signature;
        public List<Line> lines = new ArrayList<>();
        public Map<String, String> notes = new TreeMap<>();
        @JsonInclude(JsonInclude.Include.NON_NULL)
        public Order replaces;
        private String customer;

        @JsonProperty("customer_name")
        public String getCustomer() { return customer; }
        public void setCustomer(String customer) { this.customer = customer; }
    }

    static Random random;

    /** One batch of orders in each of its forms. */
    record Batch(List<Order> beans, JsonNode tree, List<?> maps) {
        String digest() {
            return beans.get(0).getCustomer() + tree.at("/1/notes") + maps.get(2);
        }
    }

    public static void main(String[] args) throws Exception {
        Driver driver = new Driver(args);
        driver.iterate(() -> run(driver));
    }

    static void run(Driver driver) throws Exception {
        random = driver.random(0);
        ObjectMapper mapper = JsonMapper.builder().enable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
                .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS).build();
        TypeReference<List<Order>> orderList = new TypeReference<>() {};
        LiveSet<Batch> cache = new LiveSet<>(driver);
        for (int batch = driver.number("batches"); batch > 0; batch--) {
            List<Order> orders = new ArrayList<>();
            for (int i = 0; i < 40; i++) orders.add(order());
            byte[] json = mapper.writeValueAsBytes(orders);
            if (!Arrays.equals(json, mapper.writeValueAsBytes(mapper.readValue(json, orderList))))
                throw new IllegalStateException("round trip changed batch " + batch);
            JsonNode tree = mapper.readTree(json);
            for (JsonNode node : tree)
                ((ObjectNode) node.get("notes")).put("first", node.at("/lines/0/sku").asText());
            List<Order> edited = mapper.convertValue(tree, orderList);
            String pretty = mapper.writerWithDefaultPrettyPrinter().writeValueAsString(edited);
            driver.check(pretty);
            List<?> maps = mapper.readValue(pretty, List.class);
            for (int copy = driver.number("cached_copies"); copy > 0; copy--)
                cache.add(new Batch(edited, tree.deepCopy(), maps));
            ((ObjectNode) cache.any().tree().at("/1/notes")).put("seen", word());
            driver.check(cache.any().digest());
        }
        for (Batch batch : cache) driver.check(batch.digest());
    }

    static Order order() {
        Order order = new Order();
        order.id = random.nextLong() >> 8;
        order.status = Status.values()[random.nextInt(4)];
        order.setCustomer(word() + " \"\u00e9\u4e16\" " + word());
        order.payment = random.nextBoolean() ? new Card(word(), random.nextLong() >> 8)
                : new Voucher(word(), List.of(random.nextInt(500), random.nextInt(500)));
        random.nextBytes(order.signature = new byte[12]);
        for (int i = random.nextInt(5); i >= 0; i--)
            order.lines.add(new Line(word(), 1 + random.nextInt(9), BigDecimal.valueOf(random.nextInt(100000), 2)));
        for (int i = random.nextInt(3); i > 0; i--) order.notes.put(Integer.toString(random.nextInt(200), 36), word());
        if (random.nextInt(5) == 0) order.replaces = order();
        return order;
    }

    static String word() {
        return Integer.toString(random.nextInt(1 << 30), 36);
    }
}
