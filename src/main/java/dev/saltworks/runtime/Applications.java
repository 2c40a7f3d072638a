package dev.saltworks.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saltworks.api.DataApplication;
import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** Finds applications by the manifests on the class path, or by the name of their class. */
public final class Applications {
    private Applications() {}

    /** Whether the application's input is a job, whose {{variables}} belong to the job and not to a pipeline. */
    public static boolean takesJob(String name) {
        return name.equals("ingest") || name.equals("egress");
    }

    /** Whether it can run in this process. */
    public static boolean exists(String name) {
        try {
            find(name);
            return true;
        } catch (RefusedException e) {
            return false;
        }
    }

    public static DataApplication find(String name) {
        // A thread of PySpark's gateway need not see the jar that this class came from.
        ClassLoader contextLoader = Thread.currentThread().getContextClassLoader();
        boolean seesOurJar = contextLoader != null
                && contextLoader.getResource("META-INF/saltworks/apps/ingest/manifest.json") != null;
        ClassLoader loader = seesOurJar ? contextLoader : Applications.class.getClassLoader();
        try (InputStream manifest = name.matches("[\\w-]+")
                ? loader.getResourceAsStream("META-INF/saltworks/apps/" + name + "/manifest.json")
                : null) {
            String className = manifest == null
                    ? name
                    : Json.parse(new String(manifest.readAllBytes(), UTF_8))
                            .get("class")
                            .text();
            return Class.forName(className, false, loader)
                    .asSubclass(DataApplication.class)
                    .getConstructor()
                    .newInstance();
        } catch (ClassNotFoundException e) {
            throw new RefusedException("There is no application \"" + name + "\". Name a folder of apps/, such as"
                    + " ingest, or a class on SALTWORKS_CLASSPATH or in --jars.");
        } catch (ReflectiveOperationException | ClassCastException e) {
            throw new RefusedException("\"" + name + "\" cannot be started (" + e + "). It must implement"
                    + " DataApplication and have a public constructor without arguments.");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
