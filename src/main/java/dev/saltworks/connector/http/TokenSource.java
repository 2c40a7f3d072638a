package dev.saltworks.connector.http;

/** Where the driver gets a token that requests then carry. */
interface TokenSource {
    Token fetch();

    /** Its life is infinite if the source does not say. */
    record Token(String value, double lifeMillis) {
        @Override
        public String toString() {
            return "token";
        }
    }
}
