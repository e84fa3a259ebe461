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

  /** The fields of an order's event that the shop uses. */
  record OrderState(String orderNo, String orderStatus, boolean paid, long sequence) {}

  /** The fields of a subscription's event that the shop uses. */
  record Subscription(String subscriptionId, String customerId, String product, boolean entitled, long sequence) {}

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
  synchronized void onOrder(OrderState told) {
    Order was = orders.get(told.orderNo());
    if (was == null || told.sequence() <= was.sequence()) return;
    if (told.paid() && !was.shipped()) parcels.add(told.orderNo());
    orders.put(told.orderNo(), new Order(was.member(), was.name(), was.amount(), told.orderStatus(), told.paid(), told.sequence(), was.shipped() || told.paid()));
  }

  /** A member who has joined again has two subscriptions, and each counts its own sequence. So each gets its own row. */
  synchronized void onSubscription(Subscription told) {
    subscriptions.merge(told.subscriptionId(), told, (stored, next) -> next.sequence() > stored.sequence() ? next : stored);
  }

  synchronized boolean isEntitled(String member, String product) {
    return subscriptions.values().stream().anyMatch(s -> member.equals(s.customerId()) && product.equals(s.product()) && s.entitled());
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
