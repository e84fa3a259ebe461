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

CREATE TABLE IF NOT EXISTS memberships (
  reference        text PRIMARY KEY,
  member           text NOT NULL,
  subscription_id  text,
  status           text NOT NULL DEFAULT 'JOINING',
  canceled         boolean NOT NULL DEFAULT false,
  paid_through     text,
  sequence         integer NOT NULL DEFAULT 0
);

-- A member who joins in two tabs gets one membership, and so is charged once.
CREATE UNIQUE INDEX IF NOT EXISTS one_at_a_time ON memberships (member) WHERE status <> 'ENDED';
