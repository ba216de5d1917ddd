import java.io.File;
import java.net.*;
import java.util.List;
import org.renaissance.Plugin;

/** A mock of Renaissance's harness. */
public class Launcher {
    public static void main(String[] words) throws Exception {
        List<String> args = List.of(words);
        String[] place = args.get(args.indexOf("--plugin") + 1).split("!");
        Object plugin = new URLClassLoader(new URL[] {new File(place[0]).toURI().toURL()}).loadClass(place[1])
                .getDeclaredConstructor().newInstance();
        int repetitions = Integer.parseInt(args.get(args.indexOf("--repetitions") + 1));
        for (int i = 0; i < repetitions; i++) {
            ((Plugin.AfterOperationSetUpListener) plugin).afterOperationSetUp("mock", i, i == repetitions - 1);
            ((Plugin.BeforeOperationTearDownListener) plugin).beforeOperationTearDown("mock", i, 0);
        }
    }
}
