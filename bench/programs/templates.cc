// Never run: compiling it keeps Clang busy for seconds, in deep and varied stacks.
#include <future>
#include <iostream>
#include <map>
#include <regex>

template <class Text> Text replace(const Text &pattern, const Text &text) {
    std::map<Text, std::basic_regex<typename Text::value_type>> compiled;
    compiled[pattern].assign(pattern);
    return std::async([&] { return std::regex_replace(text, compiled[pattern], pattern); }).get();
}

int main() {
    std::cout << replace<std::string>("a+", "banana");
    std::wcout << replace<std::wstring>(L"a+", L"banana");
}
