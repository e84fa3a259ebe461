CREATE TABLE IF NOT EXISTS orders (
  order_no  text PRIMARY KEY,
  member    text NOT NULL,
  name      text NOT NULL,
  amount    integer NOT NULL,
  -- These three are those of the order's newest event.
  status    text NOT NULL DEFAULT 'OPEN',
  paid      boolean NOT NULL DEFAULT false,
  sequence  integer NOT NULL DEFAULT 0,
  shipped   boolean NOT NULL DEFAULT false
);

-- The warehouse sends one parcel for each row.
CREATE TABLE IF NOT EXISTS parcels (
  id        serial PRIMARY KEY,
  order_no  text NOT NULL REFERENCES orders
);

-- Each row is its subscription's newest event.
CREATE TABLE IF NOT EXISTS subscriptions (
  subscription_id  text PRIMARY KEY,
  member           text NOT NULL,
  product          text,
  entitled         boolean NOT NULL,
  sequence         integer NOT NULL
);
