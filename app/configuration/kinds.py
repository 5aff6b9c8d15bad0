"""The kinds of configuration. The catalogue adds those that govern who may do what."""

from domain.agents.agent import Agent
from domain.agents.skills import Skill
from domain.agents.templates import Template
from domain.configuration import Configuration
from domain.erasure.retention import Retention
from domain.evidence.syslog import SyslogReceiver
from domain.identity.providers import PROVIDER_KINDS
from domain.identity.users import User
from domain.knowledge.bases import EmbeddingModel, KnowledgeBase, PersonalBase
from domain.models.profiles import Model
from domain.models.quotas import Quota
from domain.oa.settings import DocumentSystem
from domain.settings import Settings
from domain.tools.mcp_servers import McpServer
from domain.tools.mcp_tools import McpToolset
from domain.tools.policy import ToolPolicy
from domain.tools.web_search import WebSearch

KINDS: tuple[type[Configuration], ...] = (
    Settings,
    Model,
    Quota,
    User,
    Agent,
    Skill,
    Template,
    ToolPolicy,
    McpServer,
    McpToolset,
    SyslogReceiver,
    KnowledgeBase,
    PersonalBase,
    EmbeddingModel,
    DocumentSystem,
    WebSearch,
    Retention,
    *PROVIDER_KINDS,
)
