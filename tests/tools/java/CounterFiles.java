import java.nio.file.*;

/** Says whether this process has a counter file, and prints the file that a link in its place may have led to. */
public class CounterFiles {
    public static void main(String[] args) throws Exception {
        Path own = Path.of("/tmp/hsperfdata_" + System.getProperty("user.name"), "" + ProcessHandle.current().pid());
        if (Files.isRegularFile(own, LinkOption.NOFOLLOW_LINKS)) System.out.println("own");
        System.out.print(Files.readString(Path.of("/tmp/victim")));
    }
}
