import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The JDK has no database, so this keeps the tables of ../shop/schema.sql in memory.
 * Each method is one transaction. Events can come twice and out of order, so only a higher sequence counts.
 */
final class Records {
  record Order(String member, String name, long amount, String status, boolean paid, long sequence, boolean shipped) {}

  record Subscription(String member, String product, boolean entitled, long sequence) {}

  private final Map<String, Order> orders = new LinkedHashMap<>();
  private final List<String> parcels = new ArrayList<>();
  private final Map<String, Subscription> subscriptions = new HashMap<>();

  synchronized void addOrder(String orderNo, String member, String name, long amount) {
    orders.putIfAbsent(orderNo, new Order(member, name, amount, "OPEN", false, 0, false));
  }

  synchronized Order order(String orderNo) {
    return orders.get(orderNo);
  }

  /** Ships the first time that the newest event says paid. */
  synchronized void onOrder(Map<String, Object> data) {
    String orderNo = (String) data.get("orderNo");
    Order was = orders.get(orderNo);
    long sequence = (long) data.get("sequence");
    if (was == null || sequence <= was.sequence()) return;
    boolean paid = (boolean) data.get("paid");
    if (paid && !was.shipped()) parcels.add(orderNo);
    orders.put(orderNo, new Order(was.member(), was.name(), was.amount(), (String) data.get("orderStatus"), paid, sequence, was.shipped() || paid));
  }

  /** A member who has joined again has two subscriptions, and each counts its own sequence. So each gets its own row. */
  synchronized void onSubscription(Map<String, Object> s) {
    Subscription told = new Subscription((String) s.get("customerId"), (String) s.get("product"), (boolean) s.get("entitled"), (long) s.get("sequence"));
    subscriptions.merge((String) s.get("subscriptionId"), told, (stored, next) -> next.sequence() > stored.sequence() ? next : stored);
  }

  synchronized boolean isEntitled(String member, String product) {
    return subscriptions.values().stream().anyMatch(s -> s.member().equals(member) && product.equals(s.product()) && s.entitled());
  }

  synchronized List<Object> ordersOf(String member) {
    List<Object> theirs = new ArrayList<>();
    orders.forEach((orderNo, o) -> {
      long sent = parcels.stream().filter(orderNo::equals).count();
      if (o.member().equals(member)) theirs.add(0, Map.of("orderNo", orderNo, "name", o.name(), "status", o.status(), "paid", o.paid(), "parcels", sent));
    });
    return theirs;
  }
}
