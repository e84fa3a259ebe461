import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.UnaryOperator;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** All that a backend needs of hanbeon: calls under the retry rule, and verified events. */
final class Hanbeon {
  /** A refusal or, if pending, an outcome that is still unknown. The same call is then safe to make again. */
  static final class Failure extends Exception {
    private static final long serialVersionUID = 1;
    final int status;
    final String code;
    final boolean pending;

    Failure(int status, String code, String detail, boolean pending) {
      super(code + ": " + detail);
      this.status = status;
      this.code = code;
      this.pending = pending;
    }
  }

  private record Problem(String code, String detail) {}

  static final Gson GSON = new Gson();
  // API Gateway gives up after 30 seconds, so a longer silence is a dead connection.
  private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(35);
  private static final Duration EVENT_TOLERANCE = Duration.ofMinutes(5);

  private final HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final String url;
  private final String apiKey;
  private final SecretKeySpec eventsKey;
  private final Duration patience;

  /** A patience of 200 seconds outlasts a stuck payment. */
  Hanbeon(String url, String apiKey, String eventsSecret, Duration patience) {
    this.url = url.strip().replaceAll("/+$", "");
    this.apiKey = apiKey.strip();
    this.eventsKey = new SecretKeySpec(Base64.getDecoder().decode(eventsSecret.strip().replaceFirst("^whsec_", "")), "HmacSHA256");
    this.patience = patience;
  }

  JsonObject get(String path) throws Failure, InterruptedException {
    return send(HttpRequest.newBuilder(URI.create(url + path)));
  }

  JsonObject post(String path, Map<String, ?> body) throws Failure, InterruptedException {
    return send(HttpRequest.newBuilder(URI.create(url + path))
        .header("Content-Type", "application/json")
        .POST(HttpRequest.BodyPublishers.ofString(GSON.toJson(body), UTF_8)));
  }

  /** The one rule: after no answer, 409, 429 or 5xx, send the same request again. */
  private JsonObject send(HttpRequest.Builder builder) throws Failure, InterruptedException {
    HttpRequest request = builder.header("Authorization", "Bearer " + apiKey).timeout(REQUEST_TIMEOUT).build();
    Instant giveUpAt = Instant.now().plus(patience);
    for (long pauseMs = 400; ; pauseMs = Math.min(pauseMs * 3 / 2, 4000)) {
      String last;
      try {
        HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString(UTF_8));
        int status = response.statusCode();
        if (status / 100 == 2) return parse(response.body(), JsonObject.class);
        if (status != 409 && status != 429 && status < 500) throw refusal(response);
        last = "HTTP " + status;
      } catch (IOException | JsonParseException noAnswer) {
        last = noAnswer.toString();
      }
      if (Instant.now().isAfter(giveUpAt)) throw new Failure(0, "outcome_unknown", last, true);
      Thread.sleep(ThreadLocalRandom.current().nextLong(pauseMs / 2, pauseMs));
    }
  }

  private static Failure refusal(HttpResponse<String> response) {
    // A proxy or API Gateway may have refused the request, in a form of its own.
    boolean ours = response.headers().firstValue("Content-Type").orElse("").startsWith("application/problem+json");
    Problem problem = ours ? parse(response.body(), Problem.class) : new Problem("http_" + response.statusCode(), "");
    return new Failure(response.statusCode(), problem.code(), problem.detail(), false);
  }

  /** Gson reads an empty text as null. This throws, as it does for any other text that is not of the type. */
  static <T> T parse(String json, Class<T> type) {
    T value = GSON.fromJson(json, type);
    if (value == null) throw new JsonParseException("the body is empty");
    return value;
  }

  /** Returns the event in a request, by the rules of Standard Webhooks. Pass the bytes as they came. */
  JsonObject verifyEvent(byte[] body, UnaryOperator<String> header) throws GeneralSecurityException {
    String id = header.apply("webhook-id");
    String timestamp = String.valueOf(header.apply("webhook-timestamp"));
    if (!timestamp.matches("\\d{1,12}") || Math.abs(Instant.now().getEpochSecond() - Long.parseLong(timestamp)) > EVENT_TOLERANCE.toSeconds()) {
      throw new GeneralSecurityException("the event's timestamp is missing or too far off");
    }
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(eventsKey);
    mac.update((id + "." + timestamp + ".").getBytes(UTF_8));
    byte[] expected = ("v1," + Base64.getEncoder().encodeToString(mac.doFinal(body))).getBytes(UTF_8);
    if (Arrays.stream(String.valueOf(header.apply("webhook-signature")).split(" ")).noneMatch(s -> MessageDigest.isEqual(s.getBytes(UTF_8), expected))) {
      throw new GeneralSecurityException("the event's signature is wrong");
    }
    return parse(new String(body, UTF_8), JsonObject.class);
  }
}
