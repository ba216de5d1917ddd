import java.util.HashMap;
import java.util.Map;

/** Fills the heap with small entries or with large arrays, and prints the error's message. */
public class Exhaustion {
    public static void main(String[] arguments) {
        boolean isSmall = arguments[0].equals("entries");
        Map<Integer, Object> kept = new HashMap<>();
        try {
            for (int key = 0;; key++) kept.put(key, isSmall ? "v" + key : new byte[1 << 20]);
        } catch (OutOfMemoryError error) {
            kept = null;
            System.out.println(error.getMessage());
        }
    }
}
