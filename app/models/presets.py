"""Starting points for the profiles of common providers. A preset is only offered: nothing here is contacted."""

from msgspec import Struct

from domain.models.profiles import Quirks, WireProtocol


class Preset(Struct, frozen=True):
    """Each field but `needs_key` is one of a profile. Model names change too often, so the server is asked for them."""

    provider: str
    protocol: WireProtocol
    base_url: str
    quirks: Quirks = Quirks()
    reasoning: bool | None = None
    needs_key: bool = True


_TEMPLATED = Quirks(reasoning_switch="chat_template_kwargs")
_THINKING = Quirks(reasoning_switch="thinking", calls_need_reasoning=True, user_may_follow_tool=True)

PRESETS = (
    Preset("vLLM", "openai", "http://localhost:8000/v1", _TEMPLATED, needs_key=False),
    Preset("SGLang", "openai", "http://localhost:30000/v1", _TEMPLATED, needs_key=False),
    Preset("llama.cpp", "openai", "http://localhost:8080/v1", _TEMPLATED, needs_key=False),
    Preset("Ollama", "ollama", "http://localhost:11434", needs_key=False),
    Preset("DeepSeek", "openai", "https://api.deepseek.com/v1", _THINKING),
    Preset(
        "Qwen (DashScope)",
        "openai",
        "https://dashscope.aliyuncs.com/compatible-mode/v1",
        Quirks(reasoning_switch="enable_thinking", user_may_follow_tool=True),
    ),
    Preset("GLM (Zhipu)", "openai", "https://open.bigmodel.cn/api/paas/v4", _THINKING),
    Preset("Kimi (Moonshot)", "openai", "https://api.moonshot.cn/v1", _THINKING),
    Preset("Anthropic", "anthropic", "https://api.anthropic.com", Quirks(drop_unbound_thinking=True), reasoning=True),
    Preset(
        "OpenAI", "openai_responses", "https://api.openai.com/v1", Quirks(user_may_follow_tool=True), reasoning=True
    ),
    Preset(
        "Gemini",
        "openai",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        Quirks(reasoning_switch="reasoning_effort", calls_need_signature=True),
    ),
    Preset("Mistral", "openai", "https://api.mistral.ai/v1"),
    Preset("OpenRouter", "openai", "https://openrouter.ai/api/v1"),
)
