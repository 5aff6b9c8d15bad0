"""A person at work with an agent that has one MCP server."""

from uuid import uuid4

from tests.support.model import use


class Desk:
    def __init__(self, server, model, images=False, **fields):
        self.admin, self.model, self.user = server.admin, model, server.new_account()
        self.server_id = self.admin.create("/admin/mcp-servers", name=uuid4().hex, **fields)
        self.path = f"/admin/mcp-servers/{self.server_id}"
        self.model_id = server.new_model(model, images=images, context_window=200_000)
        agent = {"name": uuid4().hex, "system_prompt": "You pay invoices.", "model_id": self.model_id}
        self.agent_id = self.user.create("/agents", **agent, mcp_server_ids=[self.server_id])
        self.thread = self.user.create("/threads", agent_id=self.agent_id, model_id=self.model_id)

    def close(self):
        self.admin.ok("DELETE", self.path)
        self.admin.delete(f"/admin/models/{self.model_id}")

    @property
    def tools(self):
        return {tool["definition"]["name"]: tool for tool in self.admin.all(f"{self.path}/tools")}

    def use(self, tool="pay", /, **arguments):
        return use(self.tools[tool]["name"], **arguments)

    def ask(self, *calls, thread=None):
        self.model.will(list(calls))
        return self.user.say(thread or self.thread, "go")

    def statuses(self, *calls):
        return [frame["status"] for frame in self.ask(*calls).of("tool_result")]

    def offered(self):
        self.user.say(self.thread, "hello")
        names = [tool["function"]["name"] for tool in self.model.requests[-1]["tools"]]
        return [name for name in names if name.startswith("mcp_") or name in ("find_tools", "call_tool")]

    def request(self):
        [request] = self.user.all("/pending-requests", thread_id=self.thread)
        return request

    def decide(self, decision):
        return self.user.resolve(self.thread, self.request(), decision)

    def set_policy(self, tool="pay", **fields):
        self.admin.ok("PATCH", f"/admin/tools/{self.tools[tool]['name']}", json=fields)
