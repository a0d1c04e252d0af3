-- An invented shop. It has namesakes, a tie, a customer with no orders and an order with no customer.
CREATE TABLE staff (staff_id INTEGER PRIMARY KEY, first_name TEXT, last_name TEXT, salary INTEGER,
    birth_date DATE, hire_date DATE, manager_id INTEGER REFERENCES staff);
INSERT INTO staff VALUES
    (1, 'Ada', 'Novak', 9000, '1971-02-03', '2015-01-05', NULL),
    (2, 'Bo', 'Ferrer', 5000, '1990-07-21', '2020-06-01', 1),
    (3, 'Cyd', 'Okafor', 6100, '1985-11-30', '2023-03-15', 1);

CREATE TABLE cities (city_id INTEGER PRIMARY KEY, name TEXT);
INSERT INTO cities VALUES (1, 'Oslo'), (2, 'Lima'), (3, 'Pune');

CREATE TABLE customers (customer_id INTEGER PRIMARY KEY, name TEXT, country TEXT, age INTEGER,
    email TEXT, is_member INTEGER, staff_id INTEGER REFERENCES staff);
INSERT INTO customers VALUES
    (1, 'Ines Roy', 'Norway', 34, 'ines@example.com', 1, 2),
    (2, 'Jon Vik', 'Norway', 61, NULL, 0, 2),
    (3, 'Ines Roy', 'Peru', 27, 'roy@example.com', 1, 3),
    (4, 'Kai O''Neil', 'India', 45, 'kai@example.com', 0, 2),
    (5, 'Lea Sun', 'Peru', 19, NULL, 0, 3);

CREATE TABLE products (product_id INTEGER PRIMARY KEY, name TEXT, category TEXT, grade TEXT,
    price REAL, weight_kg REAL);
INSERT INTO products VALUES
    (1, 'Green Tea', 'Tea', 'A+', 4.5, 0.1),
    (2, 'Black Tea', 'Tea', 'A-', 4.0, 0.2),
    (3, '100% Mug', 'Cups', 'A+', 12.0, 0.4),
    (4, 'Kettle', 'Tools', 'B', 30.0, 1.5),
    (5, 'Teapot', 'Tools', 'A', 30.0, 0.9);

CREATE TABLE orders (order_id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers,
    order_date DATE, shipped_at TIMESTAMP, status TEXT, shipping_fee INTEGER,
    origin_city_id INTEGER REFERENCES cities, destination_city_id INTEGER REFERENCES cities);
INSERT INTO orders VALUES
    (1, 1, '2024-12-31', '2025-01-02 09:00:00', 'delivered', 10, 1, 2),
    (2, 1, '2025-01-15', '2025-01-31 23:30:00', 'delivered', 10, 1, 3),
    (3, 2, '2025-02-28', NULL, 'cancelled', 7, 2, 1),
    (4, 3, '2025-03-01', '2025-03-02 08:00:00', 'delivered', 30, 1, 2),
    (5, 1, '2025-03-31', '2025-04-01 00:10:00', 'in_transit', 5, 3, 2),
    (6, 4, '2025-04-10', NULL, 'placed', 12, 3, 1),
    (7, NULL, '2025-04-14', NULL, 'cancelled', 1, 2, 3),
    (8, 3, '2025-04-14', NULL, 'placed', 2, 1, 2);

CREATE TABLE order_items (item_id INTEGER PRIMARY KEY, order_id INTEGER REFERENCES orders,
    product_id INTEGER REFERENCES products, quantity INTEGER);
INSERT INTO order_items VALUES
    (1, 1, 1, 2), (2, 1, 2, 1), (3, 1, 3, 1), (4, 2, 1, 5), (5, 3, 4, 1), (6, 4, 1, 1),
    (7, 4, 2, 3), (8, 5, 3, 2), (9, 6, 4, 1), (10, 8, 2, 9);
