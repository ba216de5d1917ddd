// flags: -Xmx32m
// Signals reach Java's handlers, a broken pipe is an exception, and SIGTERM runs the shutdown hooks.
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.concurrent.*;
import sun.misc.Signal;
import sun.misc.SignalHandler;

public class Signals {
    public static void main(String[] args) throws Exception {
        for (String name : new String[] {"HUP", "INT", "TERM", "USR1", "WINCH", "IO", "NOSUCH"}) {
            try { System.out.println(name + " " + new Signal(name).getNumber()); } catch (IllegalArgumentException e) { System.out.println(e.getMessage()); }
        }
        for (String name : new String[] {"KILL", "SEGV", "QUIT"}) {
            try { Signal.handle(new Signal(name), s -> {}); } catch (IllegalArgumentException e) { System.out.println(e.getMessage()); }
        }

        BlockingQueue<String> handled = new LinkedBlockingQueue<>();
        Signal signal = new Signal("USR1");
        SignalHandler handler = s -> handled.add(s + " on " + Thread.currentThread().getName());
        Signal.handle(signal, handler);
        for (int i = 0; i < 3; i++) Signal.raise(signal);
        System.gc();
        for (int i = 0; i < 3; i++) System.out.println(handled.poll(30, TimeUnit.SECONDS));
        System.out.println("earlier handler " + (Signal.handle(signal, SignalHandler.SIG_IGN) == handler));
        System.out.println("then ignored " + (Signal.handle(signal, SignalHandler.SIG_DFL) == SignalHandler.SIG_IGN));

        Pipe pipe = Pipe.open();
        pipe.source().close();
        try { pipe.sink().write(ByteBuffer.allocate(1)); } catch (IOException e) { System.out.println("the write failed"); }

        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook ran")));
        Signal.raise(new Signal("TERM"));
        Thread.sleep(30_000);
        System.out.println("still alive");
    }
}
