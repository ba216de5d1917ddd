package org.dacapo.harness;

/** A mock of DaCapo's callback. */
public class Callback {
    int left;

    public Callback(CommandLineArgs args) {}
    public boolean isWarmup() { return left > 1; }
    public void start(String benchmark) {}
    public void stop() { System.out.println("stopped"); }
    public void stop(long duration) { System.out.println("stopped"); }
}
