using System;
using System.Collections.Generic;
using System.Linq;

namespace Umpire
{
    /// <summary>
    /// A JSON value. Make an object with <c>new Json { ["score"] = 3 }</c>, and read it with
    /// <c>(int)json["score"]</c>. An object keeps its keys in the order that they were added.
    /// </summary>
    public sealed class Json
    {
        public static readonly Json Null = new Json(null);

        /// <summary>Makes an empty object.</summary>
        public Json() => Value = new List<KeyValuePair<string, Json>>();

        private Json(object? value) => Value = value;

        /// <summary>
        /// For a plain value, this is null, a bool, a long, a double or a string. Match on it to check what a player
        /// sent, as in <c>setup["size"].Value is long size</c>.
        /// </summary>
        public object? Value { get; }

        public bool IsNull => Value == null;

        /// <summary>The items of a list, which may be changed. Null reads as an empty list.</summary>
        public IList<Json> Items => IsNull ? Array.Empty<Json>() : As<IList<Json>>("a list");

        /// <summary>The keys and values of an object. Null reads as an empty object.</summary>
        public IEnumerable<KeyValuePair<string, Json>> Fields =>
            IsNull ? Enumerable.Empty<KeyValuePair<string, Json>>() : Pairs;

        private List<KeyValuePair<string, Json>> Pairs => As<List<KeyValuePair<string, Json>>>("an object");

        /// <summary>A field of an object, or <see cref="Null"/> if it has none.</summary>
        public Json this[string key]
        {
            get
            {
                int index = IsNull ? -1 : IndexOf(key);
                return index < 0 ? Null : Pairs[index].Value;
            }
            set
            {
                var pair = new KeyValuePair<string, Json>(key, value ?? Null);
                int index = IndexOf(key);
                if (index < 0)
                {
                    Pairs.Add(pair);
                }
                else
                {
                    Pairs[index] = pair;
                }
            }
        }

        public static implicit operator Json(bool value) => new Json(value);

        public static implicit operator Json(long value) => new Json(value);

        public static implicit operator Json(string? value) => new Json(value);

        public static explicit operator bool(Json json) => json.As<bool>("a boolean");

        public static explicit operator long(Json json) => json.As<long>("a whole number");

        public static explicit operator int(Json json) => checked((int)(long)json);

        public static explicit operator string(Json json) => json.As<string>("a text");

        public static Json List(IEnumerable<Json> items) => new Json(items.ToList());

        /// <summary>
        /// A number that may have a fraction. It is not implicit, so that no fact becomes one by accident.
        /// </summary>
        public static Json Number(double value)
        {
            if (double.IsNaN(value) || double.IsInfinity(value))
            {
                throw new ArgumentException("JSON has only finite numbers");
            }
            // The service may write 3.0 as 3, so both must read the same.
            bool isWhole = Math.Floor(value) == value && Math.Abs(value) <= 1L << 53;
            return isWhole ? new Json((long)value) : new Json(value);
        }

        /// <exception cref="FormatException">The text is not JSON.</exception>
        public static Json Parse(string text) => new JsonReader(text).ReadAll();

        /// <summary>The value as JSON, on one line.</summary>
        public override string ToString() => JsonWriter.Write(this);

        private int IndexOf(string key)
        {
            List<KeyValuePair<string, Json>> pairs = Pairs;
            int index = pairs.Count - 1;
            while (index >= 0 && pairs[index].Key != key)
            {
                index--;
            }
            return index;
        }

        private T As<T>(string kind) =>
            Value is T value ? value : throw new InvalidCastException($"{this} is not {kind}");
    }
}
