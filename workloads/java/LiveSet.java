import java.util.*;

/** A bounded set of long-lived things. Once it is full, each new one takes the place of a random old one. */
final class LiveSet<T> implements Iterable<T> {
    private final List<T> items = new ArrayList<>();
    private final int capacity;
    private final Random random;

    LiveSet(Driver driver) {
        capacity = driver.number("keep");
        random = driver.random(-1);
    }

    /** Returns the item that had to go, if any. */
    Optional<T> add(T item) {
        if (items.size() == capacity) return Optional.of(items.set(random.nextInt(capacity), item));
        items.add(item);
        return Optional.empty();
    }

    T any() {
        return items.get(random.nextInt(items.size()));
    }

    @Override
    public Iterator<T> iterator() {
        return items.iterator();
    }
}
