import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import java.lang.management.ManagementFactory;

/** Obeys each word: NAME prints a flag, NAME=VALUE sets it first, and those in lower case are explained below. */
public class FlagReader {
    static Object[] hoard;

    public static void main(String[] words) {
        HotSpotDiagnosticMXBean vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (String word : words) {
            try {
                System.out.println(word + " " + obey(vm, word));
            } catch (IllegalArgumentException refusal) {
                System.out.println(word + " " + refusal.getMessage());
            }
        }
    }

    static Object obey(HotSpotDiagnosticMXBean vm, String word) {
        if (word.startsWith("-D")) return System.getProperty(word.substring(2));
        if (word.equals("arguments")) return ManagementFactory.getRuntimeMXBean().getInputArguments();
        if (word.equals("manageable")) return vm.getDiagnosticOptions().stream().map(VMOption::getName).sorted().toList();
        if (word.equals("capacity")) return capacityWithLiveData();
        if (word.equals("message")) return hasNullPointerMessage();
        String[] parts = word.split("=");
        if (parts.length > 1) vm.setVMOption(parts[0], parts[1]);
        VMOption option = vm.getVMOption(parts[0]);
        return option.getValue().replace('\n', ';') + " " + option.getOrigin();
    }

    /** In megabytes, once the heap has had collections enough to follow its free ratios. */
    static long capacityWithLiveData() {
        if (hoard == null) hoard = java.util.stream.Stream.generate(() -> new byte[1000]).limit(4000).toArray();
        for (int i = 0; i < 5; i++) System.gc();
        return Runtime.getRuntime().totalMemory() >> 20;
    }

    static boolean hasNullPointerMessage() {
        try {
            String nothing = null;
            return nothing.isEmpty();
        } catch (NullPointerException error) {
            return error.getMessage() != null;
        }
    }
}
