import type { Chinese } from '../../wording/define'
import type { en } from './en'

export const zh: Chinese<typeof en> = {
  language: '语言',
  appearance: '外观',
  'theme.system': '跟随系统',
  'theme.light': '浅色',
  'theme.dark': '深色',
  notifications: '桌面通知',
  'notifications.default': '回复完成或有待办事项时通知你。',
  'notifications.granted': '已开启。可在浏览器的网站设置中关闭。',
  'notifications.denied': '已在浏览器的网站设置中被禁止。',
  'notifications.unavailable': '需要 HTTPS 和桌面浏览器。标签页标题会显示待办数量。',
  turnOn: '开启',

  changePassword: '修改密码',
  currentPassword: '当前密码',
  newPassword: '新密码',
  changePasswordHint: '修改后，其他设备上的登录和你的 API 令牌都会失效。',

  documentSystem: '文档系统',
  connect: '设置凭据',
  disconnect: '移除',
  credential: '密钥或令牌',
  'credential.unset': '尚未设置凭据。',
  'credential.set': '已保存你的凭据。',
  'credential.outdated': '服务地址已变更，请重新设置凭据。',
  sentOnlyTo: '凭据只会发送到 {address}',

  myData: '我的数据',
  exportData: '全部导出',
  deletedKept: '已删除的对话仍保留供审计。',
  deletedErased: '已删除的对话在 {days} 天后彻底擦除。',
  idleErased: '连续 {days} 天未使用的对话会被清除。',

  apiTokens: 'API 令牌',
  apiTokensHint: '供你的脚本以你的身份调用接口。',
  apiReference: '接口文档',
  newToken: '新建令牌',
  days: '有效天数',
  scopes: '权限',
  validUntil: '有效期至 {date}',
  shownOnce: '请立即复制，之后不会再显示。',
}
