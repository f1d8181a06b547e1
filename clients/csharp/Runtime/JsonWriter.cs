using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Umpire
{
    internal static class JsonWriter
    {
        public static string Write(Json json) => new StringBuilder().AppendJson(json, 0).ToString();

        private static StringBuilder AppendJson(this StringBuilder output, Json? json, int depth) => json?.Value switch
        {
            null => output.Append("null"),
            bool truth => output.Append(truth ? "true" : "false"),
            long whole => output.Append(whole.ToString(CultureInfo.InvariantCulture)),
            double number => output.Append(number.ToString("G17", CultureInfo.InvariantCulture)),
            string text => output.AppendText(text),
            _ when depth == JsonReader.MaxDepth =>
                throw new InvalidOperationException("this JSON is too deep, or holds itself"),
            IList<Json> items => output.AppendList(items, depth + 1),
            _ => output.AppendObject(json, depth + 1),
        };

        private static StringBuilder AppendList(this StringBuilder output, IList<Json> items, int depth)
        {
            string separator = "";
            output.Append('[');
            foreach (Json item in items)
            {
                output.Append(separator).AppendJson(item, depth);
                separator = ",";
            }
            return output.Append(']');
        }

        private static StringBuilder AppendObject(this StringBuilder output, Json json, int depth)
        {
            string separator = "";
            output.Append('{');
            foreach (KeyValuePair<string, Json> field in json.Fields)
            {
                output.Append(separator).AppendText(field.Key).Append(':').AppendJson(field.Value, depth);
                separator = ",";
            }
            return output.Append('}');
        }

        private static StringBuilder AppendText(this StringBuilder output, string text)
        {
            output.Append('"');
            foreach (char letter in text)
            {
                _ = letter switch
                {
                    '"' or '\\' => output.Append('\\').Append(letter),
                    < ' ' => output.Append("\\u").Append(((int)letter).ToString("x4", CultureInfo.InvariantCulture)),
                    _ => output.Append(letter),
                };
            }
            return output.Append('"');
        }
    }
}
