import java.util.ArrayDeque;

/** Serves orders. Each makes some garbage, and a record that is kept until 1,500 more orders have come. */
public class Orders {
    public static void main(String[] args) {
        ArrayDeque<byte[]> recent = new ArrayDeque<>();
        long bytes = 0;
        for (int order = 0; order < 30_000; order++) {
            byte[] request = new byte[2_000];
            bytes += request.length;
            recent.addLast(new byte[1_000]);
            if (recent.size() > 1_500) {
                recent.removeFirst();
            }
        }
        System.out.println("served " + bytes + " bytes");
    }
}
