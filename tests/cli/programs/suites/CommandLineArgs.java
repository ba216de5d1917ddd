package org.dacapo.harness;

import java.io.File;
import java.util.List;

/** A mock of DaCapo's harness. The benchmark's name is the release to behave as. */
public class CommandLineArgs {
    public static void run(List<String> args) throws Exception {
        int at = args.indexOf("--scratch-directory");
        for (File file : new File(at < 0 ? "scratch" : args.get(at + 1)).listFiles()) file.delete();
        if (args.contains("none")) return;
        if (args.contains("23.11")) String.class.getDeclaredField("value").setAccessible(true);
        Callback callback = (Callback) Class.forName(args.get(args.indexOf("--callback") + 1))
                .getConstructor(CommandLineArgs.class).newInstance(new CommandLineArgs());
        for (callback.left = Integer.parseInt(args.get(args.indexOf("--iterations") + 1)); callback.left > 0; callback.left--) {
            callback.start("mock");
            if (args.contains("9.12")) callback.stop();
            else callback.stop(0);
        }
    }
}
