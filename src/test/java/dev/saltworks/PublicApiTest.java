package dev.saltworks;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the released Java packages to {@code released-api.txt}. Lines are only ever added to it. */
class PublicApiTest {
    @Test
    void everyReleasedSignatureIsStillThereAndNoInterfaceAsksForMore() throws IOException {
        List<String> released = Files.readAllLines(Path.of("src/test/resources/released-api.txt"));
        List<String> present = new ClassFileImporter()
                .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS).importPackages("dev.saltworks").stream()
                        .filter(
                                type -> type.getName()
                                        .matches(
                                                "dev\\.saltworks\\.((api|skew)\\..*|runtime\\.(Submit|Bridge)|cli\\.Main|apps\\..*App)"))
                        .flatMap(type -> signatures(type.reflect()))
                        .sorted()
                        .toList();
        Files.write(Path.of("target/present-api.txt"), present);
        assertEquals(
                List.of(),
                released.stream().filter(line -> !present.contains(line)).toList(),
                "removed or changed");
        assertEquals(
                List.of(),
                present.stream()
                        .filter(line -> line.contains(" abstract ")
                                && line.contains("(")
                                && !released.contains(line)
                                && released.stream().anyMatch(type -> type.endsWith(" " + owner(line))))
                        .toList(),
                "new abstract methods");
    }

    private static String owner(String method) {
        return method.replaceFirst(".* (\\S+)\\.\\w+\\(.*", "$1");
    }

    private static Stream<String> signatures(Class<?> type) {
        if (!Modifier.isPublic(type.getModifiers())) {
            return Stream.of();
        }
        return Stream.of(
                        Stream.of(type.toGenericString()),
                        Stream.concat(
                                        Stream.ofNullable(type.getGenericSuperclass()),
                                        Stream.of(type.getGenericInterfaces()))
                                .map(parent -> type.getName() + " is a " + parent.getTypeName()),
                        Stream.of(type.getConstructors()).map(Constructor::toGenericString),
                        Stream.of(type.getDeclaredMethods())
                                .filter(method -> Modifier.isPublic(method.getModifiers()) && !method.isSynthetic())
                                .map(Method::toGenericString),
                        Stream.of(type.getFields()).map(Field::toGenericString))
                .flatMap(lines -> lines);
    }
}
