package dev.saltworks.connector.http;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.Instant;
import okhttp3.Request;
import org.junit.jupiter.api.Test;

class AwsSignerTest {
    /** The example keys, and the case get-vanilla-query-order-key-case, of AWS's own test suite. */
    @Test
    void aRequestGetsTheSignatureThatAwsPublishes() {
        Request signed = AwsSigner.sign(
                new Request.Builder()
                        .url("https://example.amazonaws.com/?Param2=value2&Param1=value1")
                        .build(),
                new Authentication.SigV4(
                        "us-east-1", "service", "AKIDEXAMPLE", "wJalrXUtnFEMI/K7MDENG+bPxRfiCYEXAMPLEKEY", ""),
                Instant.parse("2015-08-30T12:36:00Z"));
        assertEquals(
                "AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE/20150830/us-east-1/service/aws4_request, SignedHeaders=host;x-amz-date,"
                        + " Signature=b97d918cfa904a5beff61c982a1b6f458b799221646efd99d3219ec94cdf2500",
                signed.header("Authorization"));
    }
}
