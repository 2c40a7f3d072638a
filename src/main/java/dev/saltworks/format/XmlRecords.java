package dev.saltworks.format;

import dev.saltworks.api.FailedException;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.settings.Setting;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.xml.XMLConstants;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads XML, passing the records on one by one. An element becomes an object, with its attributes as {@code @name} and
 * its text as {@code #text}; or just its text, if it has nothing else. A name that repeats becomes a list.
 */
final class XmlRecords {
    /** About what an element or an attribute takes in memory. */
    private static final int NODE_BYTES = 160;

    /** Of the elements around the records, only so many of one name are kept. They serve for cursors and totals. */
    private static final int MAX_ENVELOPE_ITEMS = 100;

    private final XMLStreamReader in;
    private final RecordBuffer records;
    private final BodySizeLimiter limiter;
    private boolean found;

    private XmlRecords(XMLStreamReader in, RecordBuffer records, BodySizeLimiter limiter) {
        this.in = in;
        this.records = records;
        this.limiter = limiter;
    }

    /** The document around the records, and whether the place of the records was in it. */
    record Result(Object envelope, boolean hasData) {}

    /**
     * Reads to the end.
     *
     * @param charset null to follow the document's own declaration
     * @param path the records' element, from the root on; null for the root's children
     * @param declared whether XML was asked for. If not, it is taken for an error page unless the path starts at its root
     */
    static Result read(
            InputStream body,
            @Nullable Charset charset,
            @Nullable FieldPath path,
            boolean declared,
            RecordBuffer records,
            BodySizeLimiter limiter)
            throws IOException {
        try {
            InputStream open = CloseShieldInputStream.wrap(body);
            XMLStreamReader in = charset == null
                    ? factory().createXMLStreamReader(open)
                    : factory().createXMLStreamReader(new InputStreamReader(open, charset.newDecoder()));
            return new XmlRecords(in, records, limiter).document(path, declared);
        } catch (XMLStreamException e) {
            if (e.getNestedException() instanceof IOException cause
                    && !(cause instanceof CharConversionException || cause instanceof CharacterCodingException)) {
                throw cause;
            }
            throw new MalformedBodyException("it is not whole, valid XML ("
                    + String.valueOf(e.getMessage())
                            .replaceFirst("ParseError at \\[row,col]:\\[(\\d+),\\d+]\\s*Message:", "line $1:")
                    + ")");
        }
    }

    private static XMLInputFactory factory() {
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
        // Without a DTD these limits guard nothing, and would count each &amp; of a large file.
        factory.setProperty("http://www.oracle.com/xml/jaxp/properties/totalEntitySizeLimit", "0");
        factory.setProperty("http://www.oracle.com/xml/jaxp/properties/maxGeneralEntitySizeLimit", "0");
        return factory;
    }

    private Result document(@Nullable FieldPath path, boolean declared)
            throws XMLStreamException, MalformedBodyException {
        while (in.getEventType() != XMLStreamConstants.START_ELEMENT) {
            in.next();
        }
        String root = name();
        if (!declared && (path == null || !(path.text() + ".").startsWith(root + "."))) {
            throw new MalformedBodyException("it is XML. If that is the data, name the element of its records in "
                    + Setting.RECORDS + ", starting with " + root);
        }
        Element document = new Element();
        if (path == null) {
            readRootChildren(root);
        } else {
            readChild(document, path.text(), 0);
        }
        while (in.hasNext()) {
            in.next();
        }
        return path == null ? new Result(records.ends(), true) : new Result(document.members, found);
    }

    private void readRootChildren(String root) throws XMLStreamException {
        String first = null;
        while (in.next() != XMLStreamConstants.END_ELEMENT) {
            if (in.isStartElement()) {
                String name = name();
                first = first == null ? name : first;
                Object record = element("", 1);
                if (!name.equals(first) || record instanceof String) {
                    throw new FailedException(
                            "The XML's root holds more than a list of records. Name their element in " + Setting.RECORDS
                                    + ", as in " + root + "." + name + "; or give " + root + " if it is one record.");
                }
                add(record);
            } else if (in.isCharacters() && !in.isWhiteSpace()) {
                throw new FailedException("The XML's root " + root + " holds text, and no records. Check the source.");
            }
        }
    }

    /** Reads the element that starts here. The path leads from its parent to the records; it is empty off their way. */
    private void readChild(Element parent, String path, int depth) throws XMLStreamException {
        String name = name();
        if (path.equals(name)) {
            add(element("", depth));
            parent.members.put(name, records.ends());
            found = true;
        } else if (path.startsWith(name + ".")) {
            parent.members.put(name, element(path.substring(name.length() + 1), depth));
        } else {
            parent.add(name, element("", depth), path.isEmpty() ? Integer.MAX_VALUE : MAX_ENVELOPE_ITEMS);
        }
    }

    private void add(@Nullable Object record) {
        if (record != null) {
            records.add(record);
        }
        limiter.recordEnded();
    }

    private @Nullable Object element(String path, int depth) throws XMLStreamException {
        BodySizeLimiter.requireShallow(depth);
        limiter.allocate(NODE_BYTES * (1L + in.getAttributeCount()));
        Element element = new Element();
        for (int i = 0; i < in.getAttributeCount(); i++) {
            boolean isNil = XMLConstants.W3C_XML_SCHEMA_INSTANCE_NS_URI.equals(in.getAttributeNamespace(i))
                    && in.getAttributeLocalName(i).equals("nil");
            if (!isNil) {
                element.members.put(
                        "@" + qualified(in.getAttributePrefix(i), in.getAttributeLocalName(i)),
                        in.getAttributeValue(i));
            }
        }
        StringBuilder text = new StringBuilder();
        for (int event = in.next(); event != XMLStreamConstants.END_ELEMENT; event = in.next()) {
            if (event == XMLStreamConstants.START_ELEMENT) {
                readChild(element, path, depth + 1);
            } else if (in.isCharacters() && (path.isEmpty() || !in.isWhiteSpace())) {
                text.append(in.getTextCharacters(), in.getTextStart(), in.getTextLength());
            }
        }
        String words = text.toString().strip();
        // XML has no empty list: the records' parent is just empty, or has only a count or the like.
        if (!path.isEmpty() && !path.contains(".") && words.isEmpty() && element.holdsOnlyText()) {
            element.members.putIfAbsent(path, List.of());
            found |= List.of().equals(element.members.get(path));
        }
        if (element.members.isEmpty()) {
            return words.isEmpty() ? null : words;
        }
        if (!words.isEmpty()) {
            element.members.put("#text", words);
        }
        return element.members;
    }

    private String name() {
        return qualified(in.getPrefix(), in.getLocalName());
    }

    private static String qualified(@Nullable String prefix, String name) {
        return prefix == null || prefix.isEmpty() ? name : prefix + ":" + name;
    }

    private static final class Element {
        final Map<String, @Nullable Object> members = new LinkedHashMap<>();

        @SuppressWarnings("unchecked")
        void add(String name, @Nullable Object value, int maxItems) {
            if (!members.containsKey(name)) {
                members.put(name, value);
            } else if (members.get(name) instanceof List<?> items) {
                if (items.size() == maxItems) {
                    items.remove(maxItems - 1);
                }
                ((List<@Nullable Object>) items).add(value);
            } else {
                members.put(name, new ArrayList<>(Arrays.asList(members.get(name), value)));
            }
        }

        boolean holdsOnlyText() {
            return members.values().stream().noneMatch(value -> value instanceof Map || value instanceof List);
        }
    }
}
