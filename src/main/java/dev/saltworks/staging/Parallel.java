package dev.saltworks.staging;

import java.io.Serializable;
import java.util.List;
import java.util.function.Function;

/** Works through staged files side by side: on threads, or on a cluster's executors. */
public interface Parallel {
    /** The results, in the order of the items. */
    <T, R> List<R> map(List<T> items, Task<T, R> task);

    /** It may run in another JVM, and more than once. */
    @FunctionalInterface
    interface Task<T, R> extends Function<T, R>, Serializable {}
}
