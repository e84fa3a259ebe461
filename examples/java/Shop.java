import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The backend of ../shop, for the same page. The defaults suit the sandbox. */
public final class Shop {
  private record Product(String name, long amount) {}

  private record Cart(String cartId, String product) {}

  private record Reply(int status, Object body) {
    static final Reply DONE = new Reply(200, Map.of());

    static Reply error(int status, String message) {
      return new Reply(status, Map.of("message", message));
    }
  }

  // Only the backend knows the prices.
  private static final Map<String, Product> PRODUCTS = Map.of("tangerines", new Product("제주 감귤 3kg", 15000), "tea", new Product("녹차 선물 상자", 36000));
  private static final String CLUB = "club";
  private static final Map<String, String> FILES = Map.of("/", "../shop/public/index.html", "/page.js", "../shop/public/page.js");
  private static final Pattern REFUND = Pattern.compile("POST /api/orders/([\\w-]+)/refund");
  private static final Pattern MEMBER = Pattern.compile("\\bmember=([\\w-]{1,64})");
  private static final int MAX_BODY = 128 << 10;

  // A buyer is waiting, and an event must be answered in 10 seconds. Either can ask again.
  private final Hanbeon hanbeon = new Hanbeon(setting("HANBEON_URL", "http://127.0.0.1:8080"), setting("HANBEON_API_KEY", "sandbox-api-key"),
      setting("HANBEON_EVENTS_SECRET", "whsec_aGFuYmVvbi1zYW5kYm94LWV2ZW50cy1zZWNyZXQ="), Duration.ofSeconds(8));
  private final Records records = new Records();
  private final String origin;

  private Shop(String origin) {
    this.origin = origin;
  }

  public static void main(String[] args) throws IOException {
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", Integer.parseInt(setting("PORT", "3000"))), 0);
    Shop shop = new Shop("http://127.0.0.1:" + server.getAddress().getPort());
    server.createContext("/", shop::serve);
    server.setExecutor(Executors.newCachedThreadPool());
    server.start();
    System.out.println(shop.origin);
  }

  private static String setting(String name, String otherwise) {
    return System.getenv().getOrDefault(name, otherwise);
  }

  // ---- Events

  private Reply onEvent(JsonObject event) {
    JsonObject data = event.getAsJsonObject("data");
    if (data.has("subscription")) records.onSubscription(Hanbeon.GSON.fromJson(data.get("subscription"), Records.Subscription.class));
    if (data.has("orderNo")) records.onOrder(Hanbeon.GSON.fromJson(data, Records.OrderState.class));
    return Reply.DONE;
  }

  // ---- The buyer's calls

  private Reply me(String member) {
    return new Reply(200, Map.of("orders", records.ordersOf(member), "entitled", records.isEntitled(member, CLUB)));
  }

  private Reply checkout(String member, Cart cart) throws Hanbeon.Failure, InterruptedException {
    Product product = PRODUCTS.get(String.valueOf(cart.product()));
    if (product == null || cart.cartId() == null) return Reply.error(400, "상품을 선택해 주세요.");
    // One cart is one order, however often it is checked out. If that order is already paid, its page says so.
    JsonObject order = hanbeon.post("/orders", Map.of(
        "reference", member + "/" + cart.cartId() + "/" + cart.product(), "customerId", member, "returnUrl", origin,
        "orderName", product.name(), "amount", product.amount()));
    records.addOrder(order.get("orderNo").getAsString(), member, product.name(), product.amount());
    return new Reply(200, Map.of("url", order.get("checkoutUrl")));
  }

  private Reply refund(String member, String orderNo) throws Hanbeon.Failure, InterruptedException {
    Records.Order order = records.order(orderNo);
    if (order == null || !order.member().equals(member)) return Reply.error(404, "주문을 찾을 수 없습니다.");
    // An order is returned once, so a fixed id makes a second click harmless.
    hanbeon.post("/orders/" + orderNo + "/refunds", Map.of("refundId", "return", "amount", order.amount(), "reason", "반품"));
    return Reply.DONE;
  }

  private Reply join(String member) throws Hanbeon.Failure, InterruptedException {
    try {
      JsonObject join = hanbeon.post("/subscriptions", Map.of(
          "customerId", member, "product", CLUB, "returnUrl", origin, "orderName", "감귤 클럽", "amount", 9900, "interval", "month"));
      return new Reply(200, Map.of("url", join.get("url")));
    } catch (Hanbeon.Failure failure) {
      if (!failure.code.equals("already_subscribed")) throw failure;
      return manage(member);
    }
  }

  private Reply manage(String member) throws Hanbeon.Failure, InterruptedException {
    return new Reply(200, hanbeon.post("/subscriptions/link", Map.of("customerId", member, "product", CLUB, "returnUrl", origin, "allowPause", true)));
  }

  // ---- What a web framework would do

  private Reply route(HttpExchange exchange) throws IOException, InterruptedException {
    String route = exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath();
    byte[] body = exchange.getRequestBody().readNBytes(MAX_BODY);
    Matcher refund = REFUND.matcher(route);
    try {
      return switch (route) {
        case "POST /hanbeon-events" -> onEvent(hanbeon.verifyEvent(body, exchange.getRequestHeaders()::getFirst));
        case "GET /api/me" -> me(member(exchange));
        case "POST /api/checkout" -> checkout(member(exchange), Hanbeon.parse(new String(body, UTF_8), Cart.class));
        case "POST /api/club/join" -> join(member(exchange));
        case "POST /api/club/manage" -> manage(member(exchange));
        default -> refund.matches() ? refund(member(exchange), refund.group(1)) : Reply.error(404, "없는 주소입니다.");
      };
    } catch (GeneralSecurityException | JsonParseException e) {
      return Reply.error(400, "잘못된 요청입니다.");
    } catch (Hanbeon.Failure failure) {
      System.err.println(failure.getMessage());
      if (failure.pending) return Reply.error(503, "결과를 확인하고 있습니다. 잠시 후 다시 눌러 주세요.");
      return new Reply(409, Map.of("code", failure.code, "message", "요청을 처리할 수 없습니다."));
    }
  }

  /** This stands in for your own sign-in. */
  private static String member(HttpExchange exchange) {
    Matcher cookie = MEMBER.matcher(String.valueOf(exchange.getRequestHeaders().getFirst("Cookie")));
    String member = cookie.find() ? cookie.group(1) : UUID.randomUUID().toString();
    exchange.getResponseHeaders().set("Set-Cookie", "member=" + member + "; Path=/; HttpOnly; SameSite=Lax");
    return member;
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      String file = FILES.get(exchange.getRequestURI().getPath());
      Reply reply = file == null ? route(exchange) : Reply.DONE;
      byte[] body = file == null ? Hanbeon.GSON.toJson(reply.body()).getBytes(UTF_8) : Files.readAllBytes(Path.of(file));
      exchange.getResponseHeaders().set("Content-Type", file == null ? "application/json" : file.endsWith(".js") ? "text/javascript" : "text/html");
      exchange.sendResponseHeaders(reply.status(), body.length);
      exchange.getResponseBody().write(body);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
