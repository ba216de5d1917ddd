/** Folds the text of results into 64 bits, in order. */
final class Checksum {
    private long sum;

    void add(Object value) {
        sum = (Long.rotateLeft(sum, 5) ^ value.toString().hashCode()) * 0x9e3779b97f4a7c15L + 1;
    }

    @Override
    public String toString() {
        return Long.toHexString(sum);
    }
}
