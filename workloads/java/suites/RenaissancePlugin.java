import gclab.Measure;
import org.renaissance.Plugin;

/** Makes the last repetition of a Renaissance benchmark the measured phase. */
public class RenaissancePlugin implements Plugin.AfterOperationSetUpListener, Plugin.BeforeOperationTearDownListener {
    @Override
    public void afterOperationSetUp(String benchmark, int index, boolean isLast) {
        Measure.beginIteration(isLast);
    }

    @Override
    public void beforeOperationTearDown(String benchmark, int index, long durationNanos) {
        Measure.endIteration();
    }
}
