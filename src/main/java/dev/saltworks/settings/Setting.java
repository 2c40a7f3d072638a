package dev.saltworks.settings;

import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.EnumUtils;

/**
 * A setting that a message may name. Put one into the text, and {@link SettingNames} later spells it as the user's kind of file does.
 */
public enum Setting {
    ASSET,
    CHARSET,
    CONNECTIONS,
    CONTENT_TYPE,
    CSV,
    CURSOR,
    DELETES,
    DERIVED_FIELDS,
    DUMP_FOLDER,
    DUMP_NAME,
    FILE_PATTERN,
    FORMAT,
    ID_RANGE,
    JSON_FIELDS,
    KEY,
    KNOWN_HOSTS,
    MAX_DELETED_SHARE,
    MAX_REJECTED,
    MAX_UNITS,
    MAX_WAIT,
    METASTORE_TABLE,
    RETENTION,
    MIN_RECORDS,
    MIN_UNITS,
    MORE_PAGES,
    NEXT_PAGE,
    OAUTH2,
    PARAMETERS,
    PASSWORD,
    PGP_KEY,
    PREPROCESSORS,
    PRIVATE_KEY,
    RATE,
    RECORDS,
    RESPONSE_RULES,
    RESULT_CAP,
    RETRIES,
    SCHEMA,
    SCHEMA_FILTERING,
    SECONDARY_INPUT,
    STATEMENT,
    STATUSES,
    TIMEOUT,
    TIME_FIELD,
    TIME_RANGE,
    TLS,
    TOTAL,
    TOTAL_CHECK,
    TYPES,
    URL,
    USER,
    VALIDATION,
    VERSION_FIELDS,
    WHOLE_WINDOWS,
    WINDOW,
    WINDOW_END,
    WRITE_MODE,

    // Parts and values of those.
    CSV_FOOTER,
    CSV_HEADER,
    CSV_SKIP,
    CSV_QUOTE,
    CSV_ESCAPE,
    CSV_SEPARATOR,
    CSV_PROJECTION,
    CSV_NULLS,
    CSV_DECIMAL,
    CSV_THOUSANDS,
    CSV_FORMAT,
    PGP_STEP,
    TRUST_STORE,
    ERROR_COLUMN,
    FAILED_STATUS;

    /** An invisible character, so that a reference which nobody has spelt out still reads as a name. */
    private static final String MARK = "\u2063";

    private static final Pattern REFERENCE = Pattern.compile(MARK + "([A-Z\\d_]+)" + MARK);

    @Override
    public String toString() {
        return MARK + name() + MARK;
    }

    static String replaceIn(String message, Function<Setting, String> name) {
        return REFERENCE
                .matcher(message)
                .replaceAll(found ->
                        Matcher.quoteReplacement(Optional.ofNullable(EnumUtils.getEnum(Setting.class, found.group(1)))
                                .map(name)
                                .orElse(found.group())));
    }
}
