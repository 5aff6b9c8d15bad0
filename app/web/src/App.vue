<script setup lang="ts">
import { ElConfigProvider } from 'element-plus'
import en from 'element-plus/es/locale/lang/en'
import zh from 'element-plus/es/locale/lang/zh-cn'
import { language } from './i18n'
</script>

<template>
  <ElConfigProvider :locale="language === 'zh' ? zh : en">
    <RouterView />
  </ElConfigProvider>
</template>
