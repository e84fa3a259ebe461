import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The JDK has no JSON, so this stands in for Jackson or Gson. Numbers are read as Long, or else Double. */
final class Json {
  private static final Pattern LITERAL = Pattern.compile("true|false|null|-?\\d+(\\.\\d+)?([eE][+-]?\\d+)?");

  private final String text;
  private int at;

  private Json(String text) {
    this.text = text;
  }

  static String write(Object value) {
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream().map(e -> write(e.getKey()) + ":" + write(e.getValue())).collect(Collectors.joining(",", "{", "}"));
    }
    if (value instanceof List<?> list) {
      return list.stream().map(Json::write).collect(Collectors.joining(",", "[", "]"));
    }
    if (value instanceof String string) {
      return string.chars()
          .mapToObj(c -> c < ' ' || c == '"' || c == '\\' ? String.format("\\u%04x", c) : String.valueOf((char) c))
          .collect(Collectors.joining("", "\"", "\""));
    }
    return String.valueOf(value);
  }

  /** Throws IllegalArgumentException for any text that is not a JSON object. */
  static Map<String, Object> read(String text) {
    try {
      return object(new Json(text).value());
    } catch (IndexOutOfBoundsException | ClassCastException e) {
      throw new IllegalArgumentException("not a JSON object", e);
    }
  }

  @SuppressWarnings("unchecked")
  static Map<String, Object> object(Object value) {
    return (Map<String, Object>) value;
  }

  private Object value() {
    if (take('{')) {
      Map<String, Object> map = new LinkedHashMap<>();
      for (; !take('}'); take(',')) {
        String name = (String) value();
        take(':');
        map.put(name, value());
      }
      return map;
    }
    if (take('[')) {
      List<Object> list = new ArrayList<>();
      for (; !take(']'); take(',')) list.add(value());
      return list;
    }
    return take('"') ? string() : literal();
  }

  private boolean take(char wanted) {
    while (Character.isWhitespace(text.charAt(at))) at++;
    if (text.charAt(at) != wanted) return false;
    at++;
    return true;
  }

  private String string() {
    StringBuilder string = new StringBuilder();
    for (char c = text.charAt(at++); c != '"'; c = text.charAt(at++)) {
      string.append(c == '\\' ? escaped() : c);
    }
    return string.toString();
  }

  private char escaped() {
    char letter = text.charAt(at++);
    if (letter != 'u') return "\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(letter));
    at += 4;
    return (char) Integer.parseInt(text, at - 4, at, 16);
  }

  private Object literal() {
    Matcher found = LITERAL.matcher(text).region(at, text.length());
    if (!found.lookingAt()) throw new IllegalArgumentException("not JSON at character " + at);
    at = found.end();
    return switch (found.group()) {
      case "null" -> null;
      case "true", "false" -> Boolean.valueOf(found.group());
      default -> found.group(1) == null && found.group(2) == null ? (Object) Long.valueOf(found.group()) : (Object) Double.valueOf(found.group());
    };
  }
}
