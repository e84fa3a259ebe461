import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * The JDK has no database, so this keeps the tables of ../shop/schema.sql in memory.
 * Each method is one transaction. Events can come twice and out of order, so only a higher sequence counts.
 */
final class Records {
  record Order(String member, String name, long amount, String status, boolean paid, long sequence, boolean shipped) {}

  record Membership(String reference, String member, String subscriptionId, String status, boolean canceled, String paidThrough, long sequence) {}

  private final Map<String, Order> orders = new LinkedHashMap<>();
  private final List<String> parcels = new ArrayList<>();
  private final Map<String, Membership> memberships = new HashMap<>();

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

  /** A member who joins in two tabs gets one membership, and so is charged once. */
  synchronized Membership join(String member) {
    if (membershipOf(member) == null) {
      String reference = UUID.randomUUID().toString();
      memberships.put(reference, new Membership(reference, member, null, "JOINING", false, null, -1));
    }
    return membershipOf(member);
  }

  synchronized Membership membership(String reference) {
    return memberships.get(reference);
  }

  synchronized Membership membershipOf(String member) {
    return memberships.values().stream().filter(m -> m.member().equals(member) && !m.status().equals("ENDED")).findAny().orElse(null);
  }

  synchronized void onSubscription(Map<String, Object> s) {
    Membership was = memberships.get(s.get("reference"));
    long sequence = (long) s.get("sequence");
    if (was == null || sequence <= was.sequence()) return;
    memberships.put(was.reference(), new Membership(
        was.reference(), was.member(), (String) s.get("subscriptionId"), (String) s.get("status"), s.containsKey("cancel"), (String) s.get("paidThrough"), sequence));
  }

  /** What the member's page shows. */
  synchronized Map<String, Object> of(String member) {
    List<Object> theirs = new ArrayList<>();
    orders.forEach((orderNo, o) -> {
      long sent = parcels.stream().filter(orderNo::equals).count();
      if (o.member().equals(member)) theirs.add(0, Map.of("orderNo", orderNo, "name", o.name(), "status", o.status(), "paid", o.paid(), "parcels", sent));
    });
    Membership m = membershipOf(member);
    if (m == null) return Map.of("orders", theirs);
    return Map.of("orders", theirs, "membership", Map.of("status", m.status(), "canceled", m.canceled(), "paidThrough", m.paidThrough() == null ? "" : m.paidThrough()));
  }
}
