import gclab.Measure;
import org.dacapo.harness.Callback;
import org.dacapo.harness.CommandLineArgs;

/** Makes DaCapo's timed iteration the measured phase. */
public class DaCapoCallback extends Callback {
    public DaCapoCallback(CommandLineArgs args) {
        super(args);
    }

    @Override
    public void start(String benchmark) {
        super.start(benchmark);
        Measure.beginIteration(!isWarmup());
    }

    /** Called by 9.12. */
    @Override
    public void stop() {
        Measure.endIteration();
        super.stop();
    }

    /** Called from 9.12-MR1 on. */
    @Override
    public void stop(long duration) {
        Measure.endIteration();
        super.stop(duration);
    }
}
