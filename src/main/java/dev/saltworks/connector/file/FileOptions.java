package dev.saltworks.connector.file;

import dev.saltworks.connector.Connector;
import dev.saltworks.connector.ConnectorFactory;
import dev.saltworks.connector.Paging;
import dev.saltworks.template.Template;
import io.javalin.http.Context;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a job's files are.
 *
 * @param root the path up to the folder of its first variable or wildcard
 * @param rest the path below the root; may be empty
 * @param hadoop the job's own settings for the file system
 */
public record FileOptions(
        String root,
        Template rest,
        @Nullable Pattern pattern,
        Map<String, String> hadoop,
        @Nullable SftpOptions sftp) implements ConnectorFactory {
    @Override
    public String toString() {
        return root;
    }

    @Override
    public Paging paging() {
        return Paging.NONE;
    }

    @Override
    public Capabilities capabilities() {
        return Paging.NONE.capabilities(false);
    }

    @Override
    public Connector create(Context context) {
        return new FileConnector(this, context);
    }
}
