using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Umpire
{
    internal sealed class JsonReader
    {
        /// <summary>Running out of stack can't be caught, and would end the process.</summary>
        internal const int MaxDepth = 64;

        private readonly string text;
        private int position;

        public JsonReader(string text) => this.text = text;

        private char Current => position < text.Length ? text[position] : '\0';

        public Json ReadAll()
        {
            Json value = ReadValue(0);
            SkipSpace();
            return position == text.Length ? value : throw Expected("the end");
        }

        private Json ReadValue(int depth)
        {
            SkipSpace();
            return Current switch
            {
                '{' or '[' when depth == MaxDepth => throw Expected("less nesting"),
                '{' => ReadObject(depth + 1),
                '[' => ReadList(depth + 1),
                '"' => ReadText(),
                't' => ReadWord("true", true),
                'f' => ReadWord("false", false),
                'n' => ReadWord("null", Json.Null),
                _ => ReadNumber(),
            };
        }

        private Json ReadObject(int depth)
        {
            var fields = new Json();
            for (bool more = Open('}'); more; more = Continue('}'))
            {
                string key = ReadText();
                Expect(':');
                fields[key] = ReadValue(depth);
            }
            return fields;
        }

        private Json ReadList(int depth)
        {
            Json list = Json.List(Array.Empty<Json>());
            IList<Json> items = list.Items;
            for (bool more = Open(']'); more; more = Continue(']'))
            {
                items.Add(ReadValue(depth));
            }
            return list;
        }

        private string ReadText()
        {
            Expect('"');
            var read = new StringBuilder();
            for (char letter = Next(); letter != '"'; letter = Next())
            {
                read.Append(letter == '\\' ? ReadEscape() : letter);
            }
            return read.ToString();
        }

        private char ReadEscape()
        {
            char letter = Next();
            if (letter == 'u')
            {
                return (char)Convert.ToUInt16(new string(new[] { Next(), Next(), Next(), Next() }), 16);
            }
            int index = "\"\\/bfnrt".IndexOf(letter);
            return index >= 0 ? "\"\\/\b\f\n\r\t"[index] : throw Expected("an escape");
        }

        private Json ReadWord(string word, Json value)
        {
            foreach (char letter in word)
            {
                if (Next() != letter)
                {
                    throw Expected(word);
                }
            }
            return value;
        }

        private Json ReadNumber()
        {
            int start = position;
            int sign = Take('-') ? -1 : 1;
            int firstDigit = position;
            long whole = 0;
            // Nearly every number is a small whole one, which this reads without making a string.
            while (Current is >= '0' and <= '9' && position - firstDigit < 18)
            {
                whole = (whole * 10) + (text[position++] - '0');
            }
            int end = position;
            while (Current is (>= '0' and <= '9') or '.' or 'e' or 'E' or '+' or '-')
            {
                position++;
            }
            if (end == firstDigit)
            {
                throw Expected("a value");
            }
            return position == end ? sign * whole : ParseNumber(text.Substring(start, position - start));
        }

        private static Json ParseNumber(string digits) =>
            long.TryParse(digits, NumberStyles.Integer, CultureInfo.InvariantCulture, out long whole)
                ? whole
                : Json.Number(double.Parse(digits, NumberStyles.Float, CultureInfo.InvariantCulture));

        /// <summary>Steps over a bracket, and gives whether an item follows.</summary>
        private bool Open(char closing)
        {
            position++;
            return !Take(closing);
        }

        private bool Continue(char closing) => Take(',') || (Take(closing) ? false : throw Expected($"{closing}"));

        private void Expect(char letter)
        {
            if (!Take(letter))
            {
                throw Expected($"{letter}");
            }
        }

        private bool Take(char letter)
        {
            SkipSpace();
            bool found = Current == letter;
            position += found ? 1 : 0;
            return found;
        }

        private char Next() => position < text.Length ? text[position++] : throw Expected("more");

        private void SkipSpace()
        {
            while (Current is ' ' or '\t' or '\r' or '\n')
            {
                position++;
            }
        }

        private FormatException Expected(string what) =>
            new FormatException($"this is not JSON: expected {what} at character {position}");
    }
}
